"""Turns a download of HuggingFaceTB/SmolLM3-3B into GGUF, which Ollama's converter cannot do.

Usage: smollm3_gguf.py FOLDER OUT.gguf. Needs the package gguf.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray


def tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Reads a safetensors file of bfloat16, which is the upper half of a float32."""
    data = np.memmap(path, dtype=np.uint8, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            begin, end = entry["data_offsets"]
            halves = data[start + begin : start + end].view(np.uint16).astype(np.uint32)
            yield name, (halves << 16).view(np.float32).reshape(entry["shape"])


def add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_vocabulary(out: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = {n: (text, gguf.TokenType.NORMAL) for text, n in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smaug-bpe")  # Llama 3's splitting, with no token at the start
    out.add_token_list([tokens[n][0] for n in range(len(tokens))])
    out.add_token_types([tokens[n][1] for n in range(len(tokens))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def main(folder: Path, target: str) -> None:
    config = json.loads((folder / "config.json").read_text())
    out = gguf.GGUFWriter(target, "smollm3")
    add_shape(out, config)
    add_vocabulary(out, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for path in sorted(folder.glob("*.safetensors")):
        for name, values in tensors(path):
            if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbours, not halves
                values = values.reshape(-1, 2, head // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            stored = values if values.ndim == 1 else values.astype(np.float16)
            out.add_tensor(names.get_name(name, try_suffixes=[".weight"]) or name, stored)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
