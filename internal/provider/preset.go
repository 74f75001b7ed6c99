package provider

import (
	"slices"
	"strings"

	"charm.land/catwalk/pkg/catwalk"
)

// The wire formats, as settings spell them.
const (
	apiAuto      = "auto"
	apiChat      = "chat"
	apiResponses = "responses"
	apiMessages  = "messages"
	apiOllama    = "ollama"
)

// A preset is a kind of server. The zero value is any compatible server.
type preset struct {
	name    string
	aliases []string
	url     string
	urlEnv  string // a variable that moves it
	keyEnv  string
	api     string // its own format, if that is not one of OpenAI's

	// A hosted service has these two. A server that users run has neither.
	model     string
	catalogue catwalk.InferenceProvider
}

// presets lists local servers in the order in which they are preferred.
func presets() []preset {
	return []preset{
		{name: "openai", url: "https://api.openai.com/v1", urlEnv: "OPENAI_BASE_URL", keyEnv: "OPENAI_API_KEY",
			model: "gpt-6.2-sol", catalogue: catwalk.InferenceProviderOpenAI},
		{name: "anthropic", aliases: []string{"claude"}, url: "https://api.anthropic.com/v1", urlEnv: "ANTHROPIC_BASE_URL",
			keyEnv: "ANTHROPIC_API_KEY", api: apiMessages, model: "claude-sonnet-5-5", catalogue: catwalk.InferenceProviderAnthropic},
		{name: "openrouter", url: "https://openrouter.ai/api/v1", keyEnv: "OPENROUTER_API_KEY",
			model: "anthropic/claude-sonnet-5.5", catalogue: catwalk.InferenceProviderOpenRouter},
		{name: "gemini", aliases: []string{"google"}, url: "https://generativelanguage.googleapis.com/v1beta/openai",
			keyEnv: "GEMINI_API_KEY", model: "gemini-3.1-pro-preview-customtools", catalogue: catwalk.InferenceProviderGemini},
		{name: "ollama", url: "http://127.0.0.1:11434", urlEnv: "OLLAMA_HOST", keyEnv: "OLLAMA_API_KEY", api: apiOllama},
		{name: "lmstudio", url: "http://127.0.0.1:1234", keyEnv: "LM_API_TOKEN"},
		{name: "llamacpp", aliases: []string{"llamaserver"}, url: "http://127.0.0.1:8080", keyEnv: "LLAMA_API_KEY"},
		{name: "vllm", url: "http://127.0.0.1:8000", keyEnv: "VLLM_API_KEY"},
		{name: "mlx", aliases: []string{"mlxlm"}, url: "http://127.0.0.1:8080"},
		{name: "omlx", url: "http://127.0.0.1:8000", keyEnv: "OMLX_API_KEY"},
	}
}

func (p preset) selfHosted() bool { return p.name != "" && p.catalogue == "" }

// findPreset ignores case and punctuation, so that llama.cpp is llamacpp.
func findPreset(presets []preset, name string) (preset, bool) {
	name = strings.NewReplacer(".", "", "-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	for _, p := range presets {
		if p.name == name || slices.Contains(p.aliases, name) {
			return p, true
		}
	}
	return preset{}, false
}
