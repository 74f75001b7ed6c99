package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tenon/internal/config"
	"tenon/model"
	"tenon/model/modeltest"
)

type docs = map[string]string

func list(entries string) string { return `{"object":"list","data":[` + entries + `]}` }

func brief(conn *Connection) string {
	return fmt.Sprint(conn.Host, " ", conn.API, " ", conn.ModelID, " ", conn.Window, " ", len(conn.Warnings))
}

func ollamaDocs() docs {
	return docs{
		"/v1/models":           list(`{"id":"plain","owned_by":"library"}`),
		"/api/tags":            `{"models":[{"name":"cloud","remote_host":"x"},{"name":"plain"},{"name":"idle"},{"name":"hot:latest"}]}`,
		"/api/ps":              `{"models":[{"name":"plain","context_length":4096},{"name":"hot:latest","context_length":4096}]}`,
		"/api/show plain":      `{"capabilities":["completion"],"model_info":{"gemma.context_length":8192}}`,
		"/api/show hot:latest": `{"capabilities":["completion","tools"],"model_info":{"qwen3.context_length":262144}}`,
		"/api/show":            `{"capabilities":["completion","tools"]}`,
	}
}

func TestKindModelAndWindowAreDiscovered(t *testing.T) {
	for want, docs := range map[string]docs{
		"llamacpp chat m 16384 0": {"/v1/models": list(`{"id":"m","owned_by":"llamacpp","meta":{"n_ctx_train":99999}}`),
			"/props": `{"default_generation_settings":{"n_ctx":16384}}`},
		"llamacpp chat idle 32768 1": {"/v1/models": list(`{"id":"judge","owned_by":"llamacpp","architecture":{"output_modalities":["decisions"]}},` +
			`{"id":"idle","owned_by":"llamacpp","context_length":262144,"architecture":{"output_modalities":["text"]}}`)},
		"llamacpp chat short 8192 1": {"/v1/models": list(`{"id":"short","owned_by":"llamacpp","context_length":8192}`)},
		"llamacpp chat hot 16384 0":  {"/v1/models": list(`{"id":"hot","owned_by":"llamacpp","context_length":262144,"meta":{"n_ctx":16384}}`)},
		"vllm chat m 40960 0":        {"/v1/models": list(`{"id":"m","owned_by":"vllm","max_model_len":40960}`)},
		"omlx chat m 65536 0": {"/v1/models": list(`{"id":"idle","owned_by":"omlx"},{"id":"voice"},{"id":"m"}`),
			"/v1/models/status": `{"models":[{"id":"voice","loaded":true,"model_type":"audio_tts"},{"id":"m","loaded":true,"max_context_window":65536}]}`},
		"lmstudio chat hot 4096 1": {"/v1/models": list(`{"id":"e","owned_by":"organization_owner"}`),
			"/api/v0/models": list(`{"id":"e","type":"embeddings","state":"loaded"},{"id":"idle","capabilities":["tool_use"]},` +
				`{"id":"hot","state":"loaded","capabilities":["tool_use"],"max_context_length":99999,"loaded_context_length":4096}`)},
		"chat m 32768 1":                   {"/v1/models": list(`{"id":"text-embedding"},{"id":"m"}`)},
		"ollama ollama hot:latest 32768 0": ollamaDocs(),
	} {
		conn, err := connect(t, config.Settings{BaseURL: newSite(t, docs).URL + "/v1/"}, nil)
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		if !strings.HasSuffix(brief(conn), want) || !conn.Loopback {
			t.Errorf("got %s, want %s", brief(conn), want)
		}
	}
}

func TestRouterIsAskedAboutAnAliasAndLoadsNothing(t *testing.T) {
	router := newSite(t, docs{"/v1/models": list(`{"id":"a","owned_by":"llamacpp"},{"id":"b"}`), "/props": `{}`})
	_, err := connect(t, config.Settings{BaseURL: router.URL, Model: "alias"}, nil)
	if err != nil || !strings.Contains(router.requests(), "/props?autoload=false&model=alias") {
		t.Errorf("got %v after %s", err, router.requests())
	}
}

func TestServerThatIsStillLoadingIsSaidToBe(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"Loading model","type":"unavailable_error","code":503}}`, http.StatusServiceUnavailable)
	}))
	defer server.Close()
	for _, s := range []config.Settings{{}, {BaseURL: server.URL}} {
		_, err := connect(t, s, map[string]string{"llamacpp": server.URL})
		if got := fmt.Sprint(err); !strings.HasSuffix(got, "Loading model; try again later") || strings.Contains(got, "--model") {
			t.Errorf("got %s", got)
		}
	}
}

func TestOllamaWindowIsSetNotAssumed(t *testing.T) {
	for want, s := range map[string]config.Settings{
		"ollama ollama hot:latest 32768 0":  {},
		"ollama ollama hot:latest 100000 0": {ContextWindow: 100_000},
		"ollama ollama plain 8192 2":        {Model: "plain", ContextWindow: 100_000},
		"ollama chat hot:latest 4096 1":     {API: "chat"},
	} {
		server := newSite(t, ollamaDocs())
		s.Provider = "ollama"
		conn, err := connect(t, s, nil, "OLLAMA_HOST="+server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_ = greet(t, conn)
		if asked := strings.Contains(server.requests(), fmt.Sprintf(`"num_ctx":%d`, conn.Window)); brief(conn) != want || asked != (conn.API == "ollama") {
			t.Errorf("got %s, want %s, after %s", brief(conn), want, server.requests())
		}
	}
}

func TestAnthropicListsItsModelsInPages(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Anthropic-Version") == "" || r.Header.Get("X-Api-Key") != "made-up-key" {
			http.Error(w, `{"error":{"message":"anthropic-version: header is required"}}`, http.StatusBadRequest)
			return
		}
		id := map[string]string{"": "a", "a": "b", "b": "c"}[r.URL.Query().Get("after_id")]
		fmt.Fprintf(w, `{"data":[{"type":"model","id":%q}],"last_id":%[1]q,"has_more":%t}`, id, id != "c")
	}))
	defer server.Close()
	stuck := newSite(t, docs{"/v1/models": `{"data":[{"type":"model","id":"a"}],"last_id":"a","has_more":true}`})
	for address, want := range map[string]string{server.URL: "a b c", stuck.URL: "a"} {
		ids, err := Models(t.Context(), config.Settings{Provider: "anthropic"}, env("ANTHROPIC_BASE_URL="+address, "ANTHROPIC_API_KEY=made-up-key"))
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}

func TestProbeFindsOnlyModelServers(t *testing.T) {
	website := newSite(t, docs{"/v1/models": `{"data":[{"id":"a shop's product"}]}`})
	usual := map[string]string{
		"ollama":   newSite(t, docs{"/api/tags": `{"models":[]}`}).URL,
		"lmstudio": website.URL,
		"llamacpp": newSite(t, docs{"/v1/models": list(`{"id":"first","owned_by":"llamacpp","meta":{"n_ctx":9000}}`)}).URL,
		"vllm":     newSite(t, docs{"/v1/models": list(`{"id":"second","owned_by":"vllm","max_model_len":9000}`)}).URL,
	}
	for id, want := range map[string]string{"": "llamacpp chat first 9000 0", "second": "vllm chat second 9000 0"} {
		conn, err := connect(t, config.Settings{Model: id}, usual, "LM_API_TOKEN=secret")
		if err != nil {
			t.Fatal(err)
		}
		if price, known := conn.Price(); brief(conn) != want || !known || price != (model.Price{}) {
			t.Errorf("got %s at %v, want %s for free", brief(conn), price, want)
		}
	}
	if seen := website.requests(); seen == "" || strings.Contains(seen, "secret") {
		t.Errorf("the website saw %q", seen)
	}
}

func TestNoRequestWhenAllIsGiven(t *testing.T) {
	for _, provider := range []string{"", "openai", "anthropic", "lm-studio", "mlx-lm"} {
		server := newSite(t, nil)
		_, err := connect(t, config.Settings{Provider: provider, BaseURL: server.URL, Model: "m", ContextWindow: 9000}, nil)
		if err != nil || server.requests() != "" {
			t.Errorf("%q: got %v after %s", provider, err, server.requests())
		}
	}
}

func TestEveryAPIConnectsFromAnAddress(t *testing.T) {
	for _, api := range []string{apiChat, apiResponses, apiMessages, apiOllama} {
		server := modeltest.NewServer(modeltest.Reply{Text: "ok"})
		defer server.Close()
		conn, err := connect(t, config.Settings{BaseURL: server.URL, API: api}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := greet(t, conn); err != nil || conn.ModelID != modeltest.Model || server.Requests()[0].API != api {
			t.Errorf("%s: got %v from %s", api, err, brief(conn))
		}
	}
}

func TestCatalogue(t *testing.T) {
	mine := map[string]config.Model{"gpt-4o": {ContextWindow: 5, OutputPrice: 7}, "gpt-7": {InputPrice: 1, OutputPrice: 2}}
	for _, tc := range [][3]string{ // window, patches, and prices of input, cache read, cache write and output
		{"anthropic", "claude-haiku-4-5", "200000 false {1 0.1 1.25 5} true"},
		{"anthropic", "claude-opus-9", "200000 false {0 0 0 0} false"},
		{"anthropic", "", "1000000 false {2 0.2 2.5 10} true"},
		{"openrouter", "", "1000000 false {2 0.2 2.5 10} true"},
		{"openai", "", "922000 true {2 0.1 2.5 10} true"},
		{"openai", "gpt-5.6-sol", "922000 true {5 0.5 6.25 30} true"},
		{"openai", "gpt-5.4-mini-2026-03-17", "272000 true {0.75 0.075 0.75 4.5} true"},
		{"openai", "o3", "200000 false {2 0.5 2 8} true"},
		{"openai", "gpt-9-sol", "272000 true {0 0 0 0} false"},
		{"openai", "gpt-4o", "5 false {2.5 1.25 2.5 7} true"},
		{"openai", "gpt-7", "272000 true {1 1 1 2} true"},
		{"gemini", "gemini-3.7-flash", "1048576 false {0.75 0.075 0.75 3.75} true"},
	} {
		conn, err := offline(t, config.Settings{Provider: tc[0], Model: tc[1], Models: mine}, strings.ToUpper(tc[0])+"_API_KEY=k")
		if err != nil {
			t.Fatal(err)
		}
		price, known := conn.Price()
		rates := fmt.Sprintf("{%v %v %v %v}", price.Input, price.CacheRead, price.CacheWrite, price.Output)
		if got := fmt.Sprintf("%d %t %s %t", conn.Window, conn.Patches, rates, known); got != tc[2] {
			t.Errorf("%s: got %s, want %s", tc[1], got, tc[2])
		}
	}
	for _, p := range presets() {
		if _, ok := lookUpModel(p.catalogue, p.model); ok == p.selfHosted() {
			t.Errorf("the default model of %s is not in the catalogue", p.name)
		}
	}
}

func TestLongPromptCostsMore(t *testing.T) {
	conn, err := offline(t, config.Settings{Model: "gpt-6.2-sol"}, "OPENAI_API_KEY=k")
	if err != nil {
		t.Fatal(err)
	}
	price, _ := conn.Price()
	for cached, want := range map[int]string{172_000: "0.3172", 200_000: "0.5900"} {
		if got := fmt.Sprintf("%.4f", price.Cost(model.Usage{Input: 100_000, CacheRead: cached, Output: 10_000})); got != want {
			t.Errorf("with %d cached tokens the cost is %s, want %s", cached, got, want)
		}
	}
}
