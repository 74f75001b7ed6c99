package conformance

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/modeltest"
)

var busy = reply{Reasoning: "Let me sée.", Text: "Looking ✓", Calls: calls("read", `{"path":"a"}`, "sh", `{"command":"ls"}`)}

var busyOutline = []string{"reasoning: Let me sée.", "text: Looking ✓", `read{"path":"a"}`, `sh{"command":"ls"}`}

func TestReplyIsStreamedAndGoesBackWhole(t *testing.T) {
	each(t, func(c *talk) {
		r := c.step()
		equal(c, outline(r), busyOutline)
		equal(c, []string{c.reasoning, c.text, string(r.Stop)}, []string{busy.Reasoning, busy.Text, "end"})
		sent := c.goOn().Raw
		for _, want := range []string{"Be brief.", "Run a command.", busy.Reasoning, busy.Text, r.Calls()[1].ID} {
			if !strings.Contains(sent, want) {
				c.Errorf("%q is not in %s", want, sent)
			}
		}
	}, busy)
}

func TestCachedTokensAreNotCountedTwice(t *testing.T) {
	usage := model.Usage{Input: 10, CacheRead: 200, CacheWrite: 30, Output: 4}
	each(t, func(c *talk) {
		want := usage
		if c.adapter.name == "ollama" {
			want = model.Usage{Input: 240, Output: 4}
		}
		equal(c, c.step().Usage, want)
	}, reply{Text: "ok", Usage: usage})
}

func TestMissingUsageIsEstimated(t *testing.T) {
	each(t, func(c *talk) {
		c.Request = model.Request{Messages: []*model.Message{user(strings.Repeat("four", 1000))}}
		equal(c, c.step().Usage, model.Usage{Input: 1016, Output: 116})
	}, reply{Text: strings.Repeat("four", 100)})
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	each(t, func(c *talk) {
		var before string
		for range 4 {
			c.step()
			now := strings.ReplaceAll(c.sent().Raw, `"cache_control":{"type":"ephemeral"},`, "")
			if !strings.HasPrefix(now, strings.TrimSuffix(before, "]}")) {
				c.Fatalf("the prefix changed:\n%s\n%s", before, now)
			}
			before = now
		}
	}, busy, busy, busy, busy)
}

func TestCallWrittenAsText(t *testing.T) {
	each(t, func(c *talk) {
		equal(c, outline(c.step()), []string{"text: First:", `read{"path":"a"}`})
		c.goOn()
	}, reply{Text: "First:\n<tool_call>\n{\"name\":\"read\",\"arguments\":{\"path\":\"a\"}}\n</tool_call>"})
}

func TestMarkupFromAModelWithNativeCallsIsText(t *testing.T) {
	const text = `<tool_call>{"name":"sh","arguments":{}}</tool_call>`
	each(t, func(c *talk) {
		c.endpoint.NativeCalls = true
		equal(c, outline(c.step()), []string{"text: " + text})
		equal(c, outline(c.step()), []string{"sh{}"}) // once the prompt has asked for markup
	}, reply{Text: text}, refusal(400, "m does not support tools"), reply{Text: text})
}

func TestRepeatedIDsAndNamelessCalls(t *testing.T) {
	same := reply{Calls: []modeltest.Call{{ID: "0", Name: "read", Args: `{"path":"a"}`}, {ID: "0", Name: "read", Args: `{"path":"b"}`}, {ID: "1"}}}
	each(t, func(c *talk) {
		for range 2 {
			equal(c, outline(c.step()), []string{`read{"path":"a"}`, `read{"path":"b"}`})
		}
		c.goOn()
	}, same, same)
}

func TestInvalidArgumentsNeverRun(t *testing.T) {
	each(t, func(c *talk) {
		r := c.step()
		equal(c, outline(r), []string{"faulty sh{}", "faulty sh{}", "read{}"})
		if fault := r.Parts[0].Fault; !strings.Contains(fault, "not valid JSON") || !strings.Contains(fault, "{command: ls}") {
			c.Errorf("the fault is %q", fault)
		}
		c.goOn()
	}, reply{Calls: calls("sh", "{command: ls}", "sh", `["ls"]`, "read", "{}")})
}

func TestOutputLimitInsideACall(t *testing.T) {
	for _, args := range []string{`{"command":"rm -r build/ca`, `{"command":"rm -r build"}`} {
		each(t, func(c *talk) {
			r := c.step()
			equal(c, outline(r), []string{`read{"path":"a"}`, "faulty sh{}"})
			if r.Stop != model.StopLength || !strings.Contains(r.Parts[1].Fault, "output limit") {
				c.Errorf("got %+v", r)
			}
			c.goOn()
		}, reply{Calls: calls("read", `{"path":"a"}`, "sh", args), Stop: model.StopLength})
	}
}

func TestRefusedReplyRunsNothing(t *testing.T) {
	for _, a := range []adapter{chat, responses, messages} {
		r := start(t, a, reply{Calls: calls("sh", "{}"), Stop: model.StopRefusal}).step()
		if r.Stop != model.StopRefusal || len(r.Parts) > 0 {
			t.Errorf("%s: got %+v", a.name, r)
		}
	}
}

func TestEmptyTurnIsNeverSent(t *testing.T) {
	each(t, func(c *talk) {
		equal(c, outline(c.step()), nil)
		equal(c, outline(c.step()), []string{"reasoning: hm"})
		equal(c, outline(c.step()), []string{"read{}"})
		c.goOn()
	}, reply{}, reply{Reasoning: "hm"}, reply{Text: " \n", Calls: calls("read", "")})
}

func TestNoticeRidesAfterResults(t *testing.T) {
	each(t, func(c *talk) {
		c.step()
		answer := c.Messages[2]
		answer.Parts = append(answer.Parts, model.Part{Kind: model.Text, Text: "Half the budget is spent."})
		if sent := c.goOn().Raw; !strings.Contains(sent, "Half the budget") || strings.Count(sent, "Be brief.") != 1 {
			c.Errorf("sent %s", sent)
		}
	}, busy)
}

func TestNoCallsKeepsTheToolsAndDropsCalls(t *testing.T) {
	each(t, func(c *talk) {
		c.NoCalls = true
		equal(c, outline(c.step()), busyOutline[:2])
		choice := map[string]string{"chat": `"none"`, "responses": `"none"`, "messages": `{"type":"none"}`}
		c.has("tools.#", "2", "tool_choice", choice[c.adapter.name])
	}, busy)
}

func TestReasoningStaysWithItsOrigin(t *testing.T) {
	first := busy
	first.Calls = []modeltest.Call{{ID: "functions.read:0", Name: "read"}, {ID: strings.Repeat("x", 80), Name: "read"}}
	each(t, func(from *talk) {
		from.step()
		for _, a := range adapters {
			to := start(from.T, a)
			to.Messages = from.Messages[:3:3]
			sent := to.goOn().Raw
			if strings.Contains(sent, busy.Reasoning) || !strings.Contains(sent, busy.Text) {
				to.Errorf("%s got %s", a.name, sent)
			}
			if (a.name == "chat" || a.name == "responses") && strings.Contains(sent, first.Calls[1].ID) {
				to.Errorf("%s got an id that is too long for it", a.name)
			}
		}
	}, first)
}

func TestStaleSignatureIsGivenUpOnce(t *testing.T) {
	for _, a := range []adapter{responses, messages} {
		c := start(t, a, busy, reply{Reasoning: "Afresh.", Text: "ok"})
		old := c.step().Parts[0]
		signature := gjson.GetBytes(old.Native, "signature").Str + gjson.GetBytes(old.Native, "encrypted_content").Str
		c.Messages[1].Parts[0].Native = []byte(strings.Replace(string(old.Native), signature, "stale", 1))
		c.step()
		equal(c, len(c.retries), 1)
		if sent := c.goOn().Raw; strings.Contains(sent, "stale") || !strings.Contains(sent, "Afresh.") {
			t.Errorf("%s: want only the later reasoning in %s", a.name, sent)
		}
	}
}

func picture(data string) (image model.Image, encoded string) {
	return model.Image{MediaType: "image/png", Data: []byte(data)}, base64.StdEncoding.EncodeToString([]byte(data))
}

func TestRefusedImageBecomesANote(t *testing.T) {
	good, goodData := picture("a good picture")
	bad, badData := picture("a huge picture")
	each(t, func(c *talk) {
		c.Messages[0] = user("", good)
		c.step(bad)
		c.step()
		if first := c.Requests()[1].Body; !strings.Contains(first, badData) || len(c.retries) != 1 {
			c.Errorf("want the result's image tried once: %v, %s", c.retries, first)
		}
		sent := c.goOn().Raw
		if !strings.Contains(sent, goodData) || strings.Contains(sent, badData) || !strings.Contains(sent, "image was left out") {
			c.Errorf("sent %s", sent)
		}
	}, busy, refusal(400, "image exceeds 5 MB maximum"), reply{Text: "ok"})
}

func TestOldImagesMakeRoomForNewOnes(t *testing.T) {
	old, oldData := picture("an old picture")
	fresh, freshData := picture("a fresh picture")
	for _, full := range []reply{
		refusal(400, "Too much media: 0 document pages + 102 images > 100"),
		refusal(400, "At most 1 image(s) may be provided in one prompt."),
		refusal(400, "Exceeded maximum number of images (50) allowed in the request."),
		refusal(400, "Total number of images exceeds the maximum allowed of 8."),
		refusal(400, "Too many images provided. This model supports up to 5 images"),
		refusal(413, "Request exceeds the maximum size"),
	} {
		each(t, func(c *talk) {
			c.Messages[0] = user("", old)
			c.step(fresh)
			c.step()
			if sent := c.goOn().Raw; strings.Contains(sent, oldData) || !strings.Contains(sent, freshData) {
				c.Errorf("sent %s", sent)
			}
		}, busy, full, reply{Text: "ok"})
	}
}

func TestCallsGetIDsThatMistralTakes(t *testing.T) {
	for _, no := range []reply{
		refusal(400, "Tool call id was toolu_01 but must be a-z, A-Z, 0-9, with a length of 9."),
		refusal(500, "Jinja Exception: Tool call IDs should be alphanumeric strings with length 9!"),
	} {
		c := start(t, chat, reply{Calls: calls("read", "")}, no, reply{Text: "ok"})
		c.endpoint.Local = true
		c.step()
		c.step()
		sent := c.goOn()
		id := sent.Get("messages.2.tool_calls.0.id").Str
		if !regexp.MustCompile(`^[a-zA-Z0-9]{9}$`).MatchString(id) || sent.Get("messages.3.tool_call_id").Str != id {
			t.Errorf("sent %s", sent.Raw)
		}
	}
}

func TestImageMovesOutOfAResultThatCannotHoldIt(t *testing.T) {
	image, data := picture("a picture")
	c := start(t, responses, reply{Calls: calls("read", "")}, refusal(400, "Output of tool call should be 'Input text'"), busy)
	c.step(image)
	c.step()
	c.has("input.2.output", `"(no text)"`, "input.3.content.0.image_url", `"data:image/png;base64,`+data+`"`)
}

func TestModelWithoutVisionIsAskedOnce(t *testing.T) {
	image, data := picture("a picture")
	each(t, func(c *talk) {
		c.Messages[0] = user("look", image)
		c.step(image)
		if sent := c.goOn().Raw; strings.Contains(sent, data) {
			c.Errorf("sent %s", sent)
		}
	}, refusal(500, "image input is not supported"), busy)
}

func TestModelWithoutToolsGetsThemAsText(t *testing.T) {
	each(t, func(c *talk) {
		equal(c, outline(c.step()), []string{`read{"path":"a"}`})
		sent := c.goOn()
		if sent.Get("tools").Exists() || !strings.Contains(sent.Raw, "- read: Read a file.") || !strings.Contains(sent.Raw, "<tool_response>") {
			c.Errorf("sent %s", sent)
		}
	}, refusal(400, "gemma:2b does not support tools"), reply{Text: `<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>`})
}

func TestServerIsStrict(t *testing.T) {
	const hi, result = `{"role":"user","content":"hi"}`, `{"role":"tool","tool_call_id":"a","content":"x"}`
	call := func(args string) string {
		return `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"sh","arguments":"` + args + `"}}]}`
	}
	for want, history := range map[string][]string{
		"has no result":     {hi, call("{}"), hi},
		"answers no open":   {hi, result},
		"empty content":     {hi, `{"role":"assistant","content":""}`, hi},
		"must be the first": {hi, `{"role":"system","content":"x"}`, hi},
		"not a JSON object": {hi, call("{"), result},
		"not unique":        {hi, call("{}"), result, call("{}"), result},
		"must end with":     {hi, `{"role":"assistant","content":"x"}`},
	} {
		c := start(t, chat, busy)
		post(t, c.URL+"/v1/chat/completions", `{"messages":[`+strings.Join(history, ",")+`]}`)
		if got := c.Requests()[0].Refused; !strings.Contains(got, want) {
			t.Errorf("the server said %q, want %q", got, want)
		}
	}
}
