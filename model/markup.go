package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A markup is one way in which chat templates write calls into text.
type markup struct{ open, close string }

var markups = []markup{
	{"<tool_call>", "</tool_call>"},
	{"<tool_calls>", "</tool_calls>"},
	{"<function_call>", "</function_call>"},
	{"<function=", "</function>"},
	{"<|tool_call|>", "<|/tool_call|>"},
	{"<|python_tag|>", "<|eom_id|>"},
	{"[TOOL_CALLS]", "[/TOOL_CALLS]"},
	{"[TOOL_REQUEST]", "[END_TOOL_REQUEST]"},
}

// liftCalls turns call markup in text parts into calls, for servers that do not
// parse their model's format. Only markup that names an offered tool counts.
// Beside real calls, markup is an echo of them.
func liftCalls(parts []Part, tools []ToolSpec) []Part {
	if slices.ContainsFunc(parts, func(p Part) bool { return p.Kind == Call && p.Name != "" }) {
		return parts
	}
	var lifted []Part
	for _, p := range parts {
		for p.Kind == Text {
			before, calls, after := cutCalls(p.Text, tools)
			if calls == nil {
				break
			}
			lifted = append(lifted, Part{Kind: Text, Text: strings.TrimSpace(before)})
			lifted = append(lifted, calls...)
			p.Text = strings.TrimSpace(after)
		}
		lifted = append(lifted, p)
	}
	return lifted
}

// cutCalls cuts text around the first call markup that is neither Markdown code
// nor a quotation.
func cutCalls(text string, tools []ToolSpec) (before string, calls []Part, after string) {
	text = strings.TrimRightFunc(text, unicode.IsSpace) // so that what parsing leaves is a suffix
	unknown := func(call Part) bool {
		_, ok := findTool(tools, call.Name)
		return !ok
	}
	if calls, after := cutBareCall(text); len(calls) > 0 && !slices.ContainsFunc(calls, unknown) {
		return "", calls, after
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '`', '~':
			i = endOfCode(text, i) - 1
		case '<', '[':
			calls, after := parseMarkup(text[i:], tools)
			if len(calls) == 0 || calls[0].Name == "" {
				continue
			}
			if !slices.ContainsFunc(calls, unknown) && !isQuoted(text[:i], after) {
				return text[:i], calls, after
			}
			i = len(text) - len(after) - 1 // nor is markup within it a call
		}
	}
	return text, nil, ""
}

// cutBareCall reads a call whose marks are missing. As nothing else shows it to be one, it must
// open the text, end its line, and hold a name, arguments and no more.
func cutBareCall(text string) (calls []Part, after string) {
	text = strings.TrimLeft(text, "\r\n")
	var call struct {
		Name      string
		Arguments map[string]json.RawMessage
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if !strings.HasPrefix(text, "{") {
		return nil, ""
	}
	err := decoder.Decode(&call)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken && gjson.Get(text, "arguments").IsObject() {
		return []Part{{Kind: Call, Name: gjson.Get(text, "name").Str, Args: text}}, "" // invalid, so the model is told and nothing runs
	} else if err != nil || call.Arguments == nil {
		return nil, ""
	}
	value, after := text[:decoder.InputOffset()], text[decoder.InputOffset():]
	after = strings.TrimPrefix(strings.TrimLeft(after, " "), "</tool_call>")
	if line, _, _ := strings.Cut(after, "\n"); strings.TrimSpace(line) != "" {
		return nil, ""
	}
	return jsonCalls(value), strings.TrimPrefix(strings.TrimSpace(after), "</tool_call>")
}

// isQuoted reports whether the text around some markup shows it as a sample: in
// a block quote, indented, in quotation marks or in the middle of a sentence.
func isQuoted(before, after string) bool {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	words := strings.TrimSpace(line)
	if words == "" {
		return line != before && (len(line) >= 4 || strings.Contains(line, "\t"))
	}
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, " "))
	return words[0] == '>' || unicode.IsLower(next) || strings.ContainsRune(`"'”’»),.;`, next)
}

// endOfCode returns the end of the fenced block or inline code that opens at i,
// or of the run of marks at i if it opens nothing.
func endOfCode(text string, i int) int {
	rest := strings.TrimLeft(text[i:], text[i:i+1])
	start := len(text) - len(rest)
	marks := text[i:start]
	line, below, _ := strings.Cut(rest, "\n")
	if n := strings.Index(line, marks); n >= 0 && marks[0] == '`' {
		return start + n + len(marks)
	}
	if len(marks) < 3 {
		return start
	}
	end := len(text) - len(below)
	for line := range strings.Lines(below) {
		end += len(line)
		if line = strings.TrimSpace(line); len(line) >= len(marks) && strings.Trim(line, marks) == "" {
			break
		}
	}
	return end
}

// parseMarkup reads the calls at the start of text.
func parseMarkup(text string, tools []ToolSpec) (calls []Part, rest string) {
	for _, m := range markups {
		body, ok := strings.CutPrefix(text, m.open)
		if !ok {
			continue
		}
		if m.open == "<function=" {
			body = text
		}
		calls, rest = parseBody(strings.TrimSpace(body), m.close, tools)
		return calls, strings.TrimPrefix(strings.TrimSpace(rest), m.close)
	}
	return nil, ""
}

// parseBody reads what follows an opening mark: JSON that holds names and
// arguments, or a name and then its arguments.
func parseBody(body, closer string, tools []ToolSpec) (calls []Part, rest string) {
	if strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		value, rest := cutJSON(body, closer)
		return jsonCalls(value), rest
	}
	body, tagged := strings.CutPrefix(body, "<function=")
	rest = strings.TrimLeftFunc(body, isNameRune)
	call := Part{Kind: Call, Name: body[:len(body)-len(rest)]}
	rest = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(rest, ">"), "[ARGS]"))
	if tagged {
		closer = "</function>"
	}
	switch {
	case strings.HasPrefix(rest, "{"):
		call.Args, rest = cutJSON(rest, closer)
	case strings.HasPrefix(rest, "<"):
		tool, _ := findTool(tools, call.Name)
		call.Args, rest = cutParameters(rest, closer, tool.Schema)
	default:
		return nil, ""
	}
	rest = strings.TrimPrefix(strings.TrimSpace(rest), "</function>")
	// Some models forget the opening tag of the wrapper but not its closing one.
	return []Part{call}, strings.TrimPrefix(strings.TrimSpace(rest), "</tool_call>")
}

// cutJSON cuts the JSON value from the start of s. One that is invalid reaches
// up to the closer.
func cutJSON(s, closer string) (value, rest string) {
	var raw json.RawMessage
	if json.NewDecoder(strings.NewReader(s)).Decode(&raw) == nil {
		return s[:len(raw)], s[len(raw):]
	}
	value, rest, _ = strings.Cut(s, closer)
	return value, rest
}

func jsonCalls(value string) []Part {
	var calls []Part
	for _, item := range gjson.Parse(value).Array() {
		if f := item.Get("function"); f.IsObject() {
			item = f
		}
		args := cmp.Or(item.Get("arguments").Raw, item.Get("parameters").Raw, item.Get("args").Raw)
		if !gjson.Valid(value) {
			args = value // the call gets a fault, even if its arguments alone would parse
		}
		calls = append(calls, Part{Kind: Call, Name: item.Get("name").Str, Args: args})
	}
	return calls
}

// cutParameters reads the tagged parameters at the start of s as a JSON object.
// If they do not end with the closer, args is their text, which is not JSON.
func cutParameters(s, closer string, schema json.RawMessage) (args, rest string) {
	values := map[string]any{}
	for rest = s; !strings.HasPrefix(rest, closer); rest = strings.TrimSpace(rest) {
		key, value, after, ok := cutParameter(rest)
		if !ok {
			args, rest, _ = strings.Cut(s, closer)
			return args, rest
		}
		values[key], rest = typed(value, gjson.GetBytes(schema, "properties."+gjson.Escape(key))), after
	}
	object, _ := json.Marshal(values) // strings and valid JSON always encode
	return string(object), rest
}

func cutParameter(s string) (key, value, rest string, ok bool) {
	for _, tags := range [][3]string{
		{"<parameter=", ">", "</parameter>"},
		{"<arg_key>", "<arg_value>", "</arg_value>"},
	} {
		if s, found := strings.CutPrefix(s, tags[0]); found {
			key, s, _ = strings.Cut(s, tags[1])
			key, _, _ = strings.Cut(key, "</arg_key>")
			value, rest, ok = strings.Cut(s, tags[2])
			// One line break on each side is layout. Other space belongs to the value.
			return strings.TrimSpace(key), strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n"), rest, ok
		}
	}
	return "", "", "", false
}

// typed reads a parameter as the type that its schema asks for.
func typed(value string, schema gjson.Result) any {
	types := schema.Get("type").Raw + schema.Get("anyOf.#.type").Raw
	if types == "" || strings.Contains(types, "string") {
		return value
	}
	for _, spelling := range []string{value, strings.ToLower(value)} { // Python writes True
		if json.Valid([]byte(spelling)) {
			return json.RawMessage(spelling)
		}
	}
	return value
}
