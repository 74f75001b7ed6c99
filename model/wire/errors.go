package wire

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"tenon/model"
)

// A refusal is an error that leaving something out of the request may cure.
type refusal struct {
	error
	text string // all that the server said, in lower case
}

func (r *refusal) Unwrap() error { return r.error }

// errorIn returns the error that an event reports within a response of status 200.
func errorIn(kind string, event gjson.Result) (fault gjson.Result, ok bool) {
	switch {
	case kind == "error", event.Get("object").Str == "error":
		return event, true
	case kind == "response.failed":
		return event.Get("response.error"), true // the rest repeats the prompt and the tools
	}
	for _, path := range []string{"error", "choices.0.error"} {
		if fault := event.Get(path); fault.Str != "" || len(fault.Map()) > 0 {
			return fault, true
		}
	}
	// vLLM's engine gives a request up with abort. Gemini drops a call that it cannot parse.
	reason := event.Get("choices.0.finish_reason")
	return reason, reason.Str == "error" || reason.Str == "abort" || strings.HasPrefix(reason.Str, "function_call_filter")
}

// classify turns a server's complaint into an error. The status is zero for one
// that came within a stream.
func classify(e model.Endpoint, status int, header http.Header, body string) error {
	doc, text := unlist(gjson.Parse(body)), body
	if doc.IsObject() && gjson.Valid(body) {
		text = wording(doc)
	}
	text = strings.ToLower(text)
	code := cmp.Or(status, int(doc.Get("error.code").Int()), int(doc.Get("code").Int()))
	kind, again := failure(code, text), header.Get("X-Should-Retry")
	if again == "true" && (kind == model.Invalid || kind == model.NotFound) {
		kind = model.ServerFault
	}
	err := newError(e, kind, status, summary(body))
	err.RetryAfter, err.Final = retryAfter(header, doc), again == "false"
	if kind == model.Invalid && strings.Contains(text, "use /v1/responses") {
		err.Remedy = "set --api to responses"
	}
	// Local servers report a template's objections as their own failure.
	if kind == model.Invalid || kind == model.NotFound || kind == model.BadImage || kind == model.ServerFault && e.Local {
		return &refusal{err, text}
	}
	return err
}

// wording returns the keys and values of an error, unescaped and each in quotes.
// It leaves out echoes of the conversation, which may hold any phrase.
func wording(doc gjson.Result) string {
	if doc.Type != gjson.JSON {
		return `"` + doc.String() + `" `
	}
	var text strings.Builder
	for key, value := range doc.ForEach {
		switch key.Str {
		case "input", "failed_generation":
		case "flagged_input":
			text.WriteString(wording(key))
		default:
			text.WriteString(wording(key) + wording(value))
		}
	}
	return text.String()
}

// failure goes by wording first, since servers disagree about statuses.
func failure(status int, text string) model.Failure {
	has := func(phrases ...string) bool { return containsAny(text, phrases...) }
	switch {
	case status == http.StatusUnauthorized, has("authentication_error", "invalid_api_key", "api key not valid", "pass a valid api key"):
		return model.Auth
	case has(`"flagged_input"`, `"content_policy_violation"`): // OpenRouter's moderation answers 403
		return model.Invalid
	case has("in_flight_budget") && !has("weight_exceeds_budget"): // OpenRouter's 402 until running requests are paid for
		return model.RateLimit
	case status == http.StatusPaymentRequired, isQuota(text):
		return model.Quota
	case has("request too large for"): // larger than a whole minute's allowance, so waiting is no use
		return model.TooLong
	case status == http.StatusTooManyRequests, has("rate_limit"):
		return model.RateLimit
	case has("context_length_exceeded", "context length", "context size", "context window", "context limit",
		"prompt is too long", "prompt too long", "input is too long", "maximum number of tokens", "maximum prompt length",
		"maximum model length", "exceeded model token limit", "reduce the length of the messages",
		"maximum allowed input length", "range of input length", "prompt token count", "cannot truncate prompt"):
		return model.TooLong
	case has("does not support tools", "support tool use", "--enable-auto-tool-choice", "requires --jinja"):
		return model.NoTools
	case has("image input", "support image", "support vision", "multimodal", "image_url is only supported",
		"unknown variant `image_url`"):
		return model.NoImages
	case has("too much media", "too many images", "maximum number of images", "number of images exceeds", "image(s) may be provided"):
		return model.ManyImages
	case has("image") && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity ||
		has("invalid_image", "image_too", `"image_`, "_image_", `_image"`, "image: ", "decode image", "load image", "process image")):
		return model.BadImage
	}
	return failureByStatus(status, text)
}

// isQuota recognises an allowance that waiting a little will not refill.
func isQuota(text string) bool {
	// Gemini calls every limit a quota. Only one by the day, or of zero, lasts.
	if strings.Contains(text, "exceeded your current quota") && containsAny(text, "resource_exhausted", "gemini", "perminute") {
		return containsAny(text, "perday", "per_day", "limit: 0")
	}
	return containsAny(text, "insufficient_quota", "exceeded your current quota", "billing_error", "billing_hard_limit",
		"credit balance", "credit_balance", "insufficient credits", "insufficient balance", "credits are depleted",
		"usage limit", "usage_limit", "spend limit", "spend_limit", "spending cap", "per-day",
		"key limit exceeded", "budget limit exceeded", "budget_exceeded")
}

func failureByStatus(status int, text string) model.Failure {
	switch {
	case status == http.StatusForbidden:
		return model.Auth
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, containsAny(text, "model_not_found", "unexpected endpoint"):
		return model.NotFound
	case status == http.StatusRequestEntityTooLarge:
		return model.TooLong
	case status == http.StatusServiceUnavailable, status == 529, strings.Contains(text, "overloaded"):
		return model.Overloaded
	case status == http.StatusRequestTimeout, status == http.StatusConflict:
		return model.ServerFault
	case status/100 == 4, status == http.StatusNotImplemented, status == 0 && containsAny(text, "invalid_request", "invalid_prompt", "policy", "data_residency"):
		return model.Invalid
	}
	return model.ServerFault
}

// summary finds the message in an error's body, be it JSON, a web page or text.
func summary(body string) string {
	if body == "null" {
		return ""
	}
	doc := unlist(gjson.Parse(body))
	for _, path := range []string{"error.metadata.raw", "error.message", "error", "message", "detail", "detail.0.msg", "@this"} {
		if message := doc.Get(path).Str; message != "" && gjson.Valid(body) {
			return message
		}
	}
	if _, title, ok := strings.Cut(body, "<title>"); ok {
		title, _, _ = strings.Cut(title, "<")
		return "a web page titled " + strconv.Quote(html.UnescapeString(strings.TrimSpace(title)))
	}
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		return "a web page"
	}
	return body
}

func retryAfter(header http.Header, doc gjson.Result) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", value + "s", doc.Get("error.details.#(retryDelay).retryDelay").Str} {
		if wait, err := time.ParseDuration(text); err == nil {
			return max(wait, time.Millisecond) // zero would mean that nothing was asked
		}
	}
	return 0
}

func newError(e model.Endpoint, kind model.Failure, status int, detail string) *model.Error {
	if len(e.Key) >= 8 { // a shorter one is a placeholder, and may be any word
		detail = strings.ReplaceAll(detail, e.Key, "[key]")
	}
	words := strings.FieldsFunc(detail, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	detail = strings.TrimSuffix(fmt.Sprintf("%.400s", strings.Join(words, " ")), ".")
	return &model.Error{Kind: kind, Host: e.Host, Status: status, Detail: detail, Remedy: remedy(e, kind)}
}

func remedy(e model.Endpoint, kind model.Failure) string {
	switch kind {
	case model.Auth:
		if e.KeyName == "" {
			return "give the server an entry under hosts in the settings, with a key_env"
		}
		return "check the key in " + e.KeyName
	case model.Quota:
		return "add credit, raise the account's limit or choose another --provider"
	case model.RateLimit, model.Overloaded:
		return "try again later"
	case model.Unreachable:
		if e.Local {
			return "start the server at " + e.Address() + " or correct --base-url"
		}
		return "check the network and --base-url"
	case model.Silent:
		return "if it is only slow, raise first_byte_timeout or idle_timeout for the host"
	case model.TooLong:
		return "set --context-window to what the server really allows"
	case model.NotFound:
		return "check --model, --base-url and --api"
	case model.Garbled:
		return "check --base-url, --api and any proxy"
	}
	return ""
}
