package model

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
)

func repairText(text string) []Part {
	schema := `{"properties":{"s":{"type":"string"},"n":{"type":"integer"},"b":{"type":["boolean","null"]},"l":{"type":"array"}}}`
	req := Request{Tools: []ToolSpec{{Name: "sh", Schema: []byte(schema)}}}
	return repair(req, Reply{Message: Message{Parts: liftCalls([]Part{{Kind: Text, Text: text}}, req.Tools)}})
}

const jsonCall = `<tool_call>{"name":"sh","arguments":{"n":1}}</tool_call>`

func TestMarkupIsACall(t *testing.T) {
	for _, tc := range [][2]string{
		{"a\n" + jsonCall + "\n" + jsonCall + " b", `a|sh{"n":1}|sh{"n":1}|b`},
		{"```\ncode\n```\nit`s ~1 " + jsonCall, "```\ncode\n```\nit`s ~1|" + `sh{"n":1}`},
		{`I will read "a"` + jsonCall + " Done.", `I will read "a"|sh{"n":1}|Done.`},
		{`<tool_call> {"name":"sh","arguments":"{\"n\":1}"}`, `sh{"n":1}`},
		{"<tool_call>{\"name\":\"sh\",\"arguments\":{\"s\":\"</tool_call> ```\"}}</tool_call>", "sh{\"s\":\"</tool_call> ```\"}"},
		{`[TOOL_CALLS] [{"name":"sh","arguments":{}},{"name":"sh"}]`, "sh{}|sh{}"},
		{`[TOOL_CALLS]sh[ARGS]{"n":1}[TOOL_CALLS]sh{"n":2}`, `sh{"n":1}|sh{"n":2}`},
		{`<|python_tag|>{"name":"sh","parameters":{"n":1}}`, `sh{"n":1}`},
		{"{\"name\": \"sh\", \"arguments\": {\"n\":1}}\n\nb", `sh{"n":1}|b`},
		{`{"name": "sh", "arguments": {"s": ["a"}, "b": 1]}`, "fault"},
		{`[TOOL_REQUEST]{"name":"sh","arguments":{}}[END_TOOL_REQUEST]`, "sh{}"},
		{`<function=sh>{"n":1}</function>`, `sh{"n":1}`},
		{"<function=sh></function>\n</tool_call>", "sh{}"},
		{"<tool_call>\n<function=sh>\n<parameter=s>\n  12\n\n</parameter>\n<parameter=n>\n12\n</parameter>\n" +
			"<parameter=b>True</parameter><parameter=l>[\"A\"]</parameter>\n</function>\n</tool_call>", `sh{"b":true,"l":["A"],"n":12,"s":"  12\n"}`},
		{"<tool_call>sh\n<arg_key>n</arg_key>\n<arg_value>1</arg_value>\n</tool_call>", `sh{"n":1}`},
		{`<tool_call>{"name":"sh","arguments":{"s":"a"b"}}</tool_call> b`, "fault|b"},
		{`<tool_call>{"name":"sh","arguments":{"s":"rm -r bu`, "fault"},
		{"<function=sh><parameter=s>rm -r bu", "fault"},
		{"<function=sh><parameter=s>rm</parameter>", "fault"},
	} {
		var got []string
		for _, p := range repairText(tc[0]) {
			if p.Fault != "" {
				got = append(got, "fault")
			} else {
				got = append(got, p.Text+p.Name+p.Args)
			}
		}
		if strings.Join(got, "|") != tc[1] {
			t.Errorf("%q gives %q, want %q", tc[0], got, tc[1])
		}
	}
}

func TestSampleIsNotACall(t *testing.T) {
	for _, text := range []string{
		`{"name":"sh","arguments":{}} is how to run it.`,
		`{"name":"sh","arguments":{},"about":"a shell"}`,
		`{"name":"sh"}`,
		`Send {"name":"sh","arguments":{"n":1}} to run it.`,
		"```xml\n" + jsonCall + "\n```",
		"~~~\n" + jsonCall + "\n~~~",
		"````\n```\n" + jsonCall + "\n```\n````",
		"```\n" + jsonCall,
		"Write `" + jsonCall + "` to call it.",
		`<tool_call>{"name":"other","arguments":{}}</tool_call>`,
		"Write " + jsonCall + " to call it.",
		"The page holds " + jsonCall + ", which I ignored.",
		`It says "` + jsonCall + `"`,
		"The file has:\n> " + jsonCall + "\n",
		"The file has:\n\n    <tool_call>\n<function=sh></function></tool_call>",
		`<tool_call>{"name":"other","arguments":{"s":"<function=sh></function>"}}</tool_call>`,
		"The <tool_call> tag, then <function=sh> and so on.",
	} {
		if parts := repairText(text); len(parts) != 1 || parts[0].Text != text {
			t.Errorf("%q gives %+v", text, parts)
		}
	}
}

func TestAnyTextRepairsToValidParts(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		jsonCall, "<tool_call>", "</tool_call>", "<function=sh>", "</function>", "<parameter=n>", "</parameter>", "[TOOL_CALLS]",
		"sh", `{"name":"sh"`, `,"arguments":`, "{", "}", "[", `"`, "`", "```", "~", "\n", " ", "\xff",
	})
	seeded.Check(t, 1000, func(t *rapid.T) {
		ids := map[string]bool{"": true}
		for _, p := range repairText(strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "text"), "")) {
			var args map[string]any
			if p.Kind == Text && strings.TrimSpace(p.Text) == "" ||
				p.Kind == Call && (p.Name != "sh" || ids[p.ID] || json.Unmarshal([]byte(p.Args), &args) != nil || args == nil) {
				t.Fatalf("got %+v", p)
			}
			ids[p.ID] = true
		}
	})
}
