package provider

import "testing"

func TestSmallModelsAreKnownByName(t *testing.T) {
	for name, want := range map[string]bool{
		"qwen3:1.7b": true, "HuggingFaceTB/SmolLM2-135M-Instruct": true, "SmolLM3-3B-Q4_K_M.gguf": true, "gemma-3-4b.gguf": true,
		"Qwen3-Coder-30B-A3B": false, "gpt-oss:20b": false, "mixtral-8x7b": false, "Qwen2.5-14B-Instruct-1M": false,
		"claude-sonnet-5[1m]": false, "Qwen3-32B-4bit": false, "devstral": false, "b": false, "模型": false, "": false,
	} {
		if isSmall(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}
