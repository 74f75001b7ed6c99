package provider

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/internal/config"
	"tenon/model/modeltest"
)

type hosts = map[string]config.Host

func TestChoiceOfAHostedModel(t *testing.T) {
	const openaiKey, anthropicKey = "OPENAI_API_KEY=o", "ANTHROPIC_API_KEY=a"
	for _, tc := range []struct {
		settings config.Settings
		env      []string
		want     string
	}{
		{config.Settings{}, []string{openaiKey, anthropicKey}, "openai responses gpt-6.2-sol https://api.openai.com/v1 OPENAI_API_KEY is set"},
		{config.Settings{}, []string{"OPENAI_API_KEY= ", anthropicKey}, "anthropic messages claude-sonnet-5-5 https://api.anthropic.com/v1 ANTHROPIC_API_KEY is set"},
		{config.Settings{Model: "claude-opus-5"}, []string{openaiKey, anthropicKey}, "anthropic messages claude-opus-5"},
		{config.Settings{Model: "gpt-4o"}, []string{openaiKey, "OPENAI_BASE_URL=eu.api.openai.com"}, "openai responses"},
		{config.Settings{Model: "gpt-4o"}, []string{openaiKey, "OPENAI_BASE_URL=gw.example"}, "openai chat"},
		{config.Settings{API: "chat"}, []string{openaiKey}, "openai chat"},
		{config.Settings{}, []string{openaiKey, "OPENAI_BASE_URL=https://u:secret@gw.example/openai/?k=secret"}, "openai responses gpt-6.2-sol https://gw.example/openai OPENAI"},
		{config.Settings{}, []string{anthropicKey, "ANTHROPIC_BASE_URL=https://gw.example/claude"}, "anthropic messages claude-sonnet-5-5 https://gw.example/claude/v1"},
		{config.Settings{BaseURL: "openrouter.ai"}, []string{"OPENROUTER_API_KEY=r"}, "openrouter chat anthropic/claude-sonnet-5.5 https://openrouter.ai/api/v1"},
		{config.Settings{Provider: "Google", Hosts: hosts{"gemini": {Model: "gemini-9", KeyEnv: "G"}}}, []string{"G=g"}, "gemini chat gemini-9 https://generativelanguage"},
		{config.Settings{Provider: "work", Hosts: hosts{"work": {BaseURL: "https://llm.example", API: "responses", Model: "m", ContextWindow: 9}}}, nil, "work responses m https://llm.example/v1"},
	} {
		conn, err := offline(t, tc.settings, tc.env...)
		if err != nil {
			t.Errorf("%s: %v", tc.want, err)
			continue
		}
		if got := strings.Join([]string{conn.Host, conn.API, conn.ModelID, conn.BaseURL, conn.Why}, " "); !strings.HasPrefix(got, tc.want) || conn.Loopback {
			t.Errorf("got %s, want %s", got, tc.want)
		}
	}
}

func TestErrorsSayWhatToSet(t *testing.T) {
	for want, s := range map[string]config.Settings{
		"set --provider to one of openai": {Provider: "opnai"},
		"or ANTHROPIC_API_KEY_FILE":       {Provider: "anthropic"},
		"set WORK_KEY":                    {Provider: "w", Hosts: hosts{"w": {BaseURL: "https://llm.example", KeyEnv: "WORK_KEY"}}},
		"seems to have a key":             {Provider: "w", Hosts: hosts{"w": {BaseURL: "https://llm.example", KeyEnv: "sk-123"}}},
		"set ANTHROPIC_API_KEY":           {BaseURL: "api.anthropic.com", Hosts: hosts{"anthropic": {BaseURL: "gw.example", KeyEnv: "GATEWAY_KEY"}}},
		"set its base_url":                {Provider: "w", Hosts: hosts{"w": {}}},
		`unknown preset "x"`:              {Provider: "w", Hosts: hosts{"w": {Preset: "x"}}},
		"add --provider openai":           {BaseURL: "https://api.openai.com/v1"},
		"set --base-url":                  {BaseURL: "ftp://x"},
	} {
		if _, err := offline(t, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestErrorsAboutLocalServersSayWhatToDo(t *testing.T) {
	for want, s := range map[string]config.Settings{
		"set OPENAI_API_KEY or ANTHROPIC_API_KEY": {},
		"set --model":          {BaseURL: newSite(t, nil).URL},
		"start the server":     {Provider: "llama.cpp", BaseURL: "127.0.0.1:0"},
		"download or load one": {Provider: "ollama", BaseURL: newSite(t, map[string]string{"/api/tags": `{"models":[]}`}).URL},
		"ollama pull qwen":     {Provider: "ollama", Model: "qwen", BaseURL: newSite(t, map[string]string{"/api/tags": `{"models":[]}`}).URL},
	} {
		if _, err := connect(t, s, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestBaseURLAloneGetsNoKey(t *testing.T) {
	for provider, wantKey := range map[string]bool{"": false, "vllm": false, "openai": true} {
		server := newSite(t, map[string]string{"/v1/models": `{"object":"list","data":[{"id":"m"}]}`})
		conn, err := connect(t, config.Settings{Provider: provider, BaseURL: server.URL}, nil, "OPENAI_API_KEY=secret", "ANTHROPIC_API_KEY=secret")
		if err != nil {
			t.Fatal(err)
		}
		_ = greet(t, conn)
		if seen := server.requests(); strings.Contains(seen, "secret") != wantKey || !strings.Contains(seen, "/v1/chat/completions") {
			t.Errorf("with provider %q the server saw %s", provider, seen)
		}
	}
}

func TestKeyFile(t *testing.T) {
	server := modeltest.NewServer(modeltest.Reply{Text: "ok"})
	defer server.Close()
	file := filepath.Join(t.TempDir(), "key")
	with := func(content string) (*Connection, error) {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return connect(t, config.Settings{}, nil, "OPENAI_API_KEY_FILE="+file, "OPENAI_BASE_URL="+server.URL)
	}
	conn, err := with("\uFEFFsk-1\r\n")
	if err != nil || greet(t, conn) != nil || server.Requests()[0].Header.Get("Authorization") != "Bearer sk-1" {
		t.Errorf("got %v and %v", err, server.Requests())
	}
	for _, content := range []string{"\n", "sk-1\nsk-2"} {
		if _, err := with(content); err == nil || !strings.Contains(err.Error(), "OPENAI_API_KEY_FILE") || strings.Contains(err.Error(), "sk-") {
			t.Errorf("%q gives %v", content, err)
		}
	}
}

func TestKeyVariables(t *testing.T) {
	got := KeyVariables(config.Settings{Hosts: hosts{"a": {KeyEnv: "WORK_KEY"}, "b": {}}})
	for _, want := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY_FILE", "GEMINI_API_KEY", "WORK_KEY", "WORK_KEY_FILE"} {
		if !slices.Contains(got, want) || slices.Contains(got, "_FILE") {
			t.Errorf("want %s in %v", want, got)
		}
	}
}

func TestSpellingsOfAnAddress(t *testing.T) {
	for _, tc := range [][3]string{
		{"localhost:8080", apiChat, "http://localhost:8080/v1"},
		{"http://h/v1/v1/", apiChat, "http://h/v1"},
		{"http://h/v1/chat/completions", apiResponses, "http://h/v1"},
		{"llm.example/api/v4/", apiChat, "https://llm.example/api/v4"},
		{"192.168.1.2:1/v1/messages", apiMessages, "http://192.168.1.2:1/v1"},
		{"http://h/v1", apiOllama, "http://h"},
		{"http://h/api/", apiOllama, "http://h"},
		{ollamaHost("0.0.0.0"), apiOllama, "http://127.0.0.1:11434"},
		{ollamaHost(":99"), apiOllama, "http://127.0.0.1:99"},
		{ollamaHost("[::1]"), apiOllama, "http://[::1]:11434"},
	} {
		u, err := parseBaseURL(tc[0], preset{})
		if err != nil || apiBase(u, tc[1]) != tc[2] {
			t.Errorf("%s gives %v, %v; want %s", tc[0], u, err, tc[2])
		}
	}
}

func TestOneRequestAtATimeOnLoopback(t *testing.T) {
	for address, want := range map[string]int{"127.0.0.1:1": 1, "llm.example": 0} {
		if got := (&target{url: &url.URL{Host: address}}).endpoint().MaxConcurrent; got != want {
			t.Errorf("%s allows %d, want %d", address, got, want)
		}
	}
}
