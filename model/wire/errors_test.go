package wire

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"tenon/model"
)

func TestWordingOutranksStatus(t *testing.T) {
	gemini := func(limit string) string {
		return `[{"error":{"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota. ` + limit + `"}}]`
	}
	for _, tc := range []struct {
		status int
		body   string
		want   model.Failure
	}{
		{400, "Your credit balance is too low to access the API", model.Quota},
		{429, "You exceeded your current quota, please check your plan and billing details", model.Quota},
		{429, "You exceeded your current quota. quotaId: GenerateRequestsPerMinutePerProject", model.RateLimit},
		{429, "Rate limit reached. Add a payment method at /account/billing", model.RateLimit},
		{429, "Request too large for gpt-5 on tokens per min", model.TooLong},
		{400, `[{"error":{"message":"API key not valid."}}]`, model.Auth},
		{400, "This model's maximum context length is 8192 tokens", model.TooLong},
		{400, "The input token count exceeds the maximum number of tokens allowed", model.TooLong},
		{404, "No endpoints found that support image input", model.NoImages},
		{404, "No endpoints found that support tool use", model.NoTools},
		{404, "model 'x' not found", model.NotFound},
		{502, `<html><img src="image.png">Bad gateway</html>`, model.ServerFault},
		{400, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`, model.Auth},
		{429, gemini(""), model.RateLimit},
		{429, gemini("generate_content_paid_tier_input_token_count, limit: 1000000. Please retry in 20s"), model.RateLimit},
		{429, gemini("generate_content_free_tier_requests, limit: 0, GenerateRequestsPerMinute"), model.Quota},
		{429, gemini("GenerateRequestsPerMinute GenerateRequestsPerDay"), model.Quota},
		{429, `{"error":{"message":"Your prepayment credits are depleted.","status":"RESOURCE_EXHAUSTED"}}`, model.Quota},
		{429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, model.Quota},
		{429, `{"error":{"code":"project_spend_limit_exceeded"}}`, model.Quota},
		{429, `{"error":{"code":"organization_usage_limit_exceeded"}}`, model.Quota},
		{429, `{"error":{"code":"credit_balance_exhausted"}}`, model.Quota},
		{402, `{"error":{"message":"Insufficient credits","metadata":{"limit_source":"openrouter_in_flight_budget"}}}`, model.RateLimit},
		{402, `{"error":{"metadata":{"limit_source":"openrouter_credits"}}}`, model.Quota},
		{403, "Budget limit exceeded", model.Quota},
		{400, "Please reduce the length of the messages or completion", model.TooLong},
		{400, "Range of input length should be [1, 30720]", model.TooLong},
		{422, `{"detail":[{"msg":"Field required","input":{"content":"Handle insufficient_quota"}}]}`, model.Invalid},
		{400, `{"error":{"code":"tool_use_failed","failed_generation":"the context window"}}`, model.Invalid},
		{403, `{"error":{"code":403,"metadata":{"reasons":["violence"],"flagged_input":"invalid_api_key"}}}`, model.Invalid},
		{400, `{"error":"Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)"}`, model.TooLong},
		{0, `{"code":"image_parse_error"}`, model.BadImage},
		{0, `{"code":"empty_image_file"}`, model.BadImage},
		{0, `{"code":"invalid_base64_image"}`, model.BadImage},
		{0, `{"code":"data_residency_mismatch"}`, model.Invalid},
		{503, "Loading model", model.Overloaded},
	} {
		if got := model.FailureOf(classify(model.Endpoint{}, tc.status, nil, tc.body)); got != tc.want {
			t.Errorf("%d %s: got %q, want %q", tc.status, tc.body, got, tc.want)
		}
	}
}

func TestEveryFormOfRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const want = 20 * time.Second
		for _, header := range []http.Header{
			{"Retry-After": {"20"}},
			{"Retry-After": {"21"}, "Retry-After-Ms": {"20000"}},
			{"Retry-After": {time.Now().Add(want).UTC().Format(http.TimeFormat)}},
		} {
			if got := retryAfter(header, gjson.Result{}); got != want {
				t.Errorf("%v gives %s", header, got)
			}
		}
		err, _ := errors.AsType[*model.Error](classify(model.Endpoint{}, 429, nil, `[{"error":{"details":[{},{"retryDelay":"20s"}]}}]`))
		if err.RetryAfter != want {
			t.Errorf("a delay in the body gives %s", err.RetryAfter)
		}
	})
}

func TestLocalServerMayReadAPromptForLong(t *testing.T) {
	if firstByte, idle := silenceLimits(model.Endpoint{Local: true}); firstByte < 30*time.Minute || idle < 10*time.Minute {
		t.Errorf("the limits are %s and %s", firstByte, idle)
	}
}

func TestLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LOCALHOST.": true, "llm.localhost": true, "127.0.0.2": true, "::1": true, "0.0.0.0": true,
		"localhost.example.com": false, "127.0.0.1.example.com": false, "10.0.0.1": false, "": false,
	} {
		if Loopback(host) != want {
			t.Errorf("Loopback(%q) is %t", host, !want)
		}
	}
}
