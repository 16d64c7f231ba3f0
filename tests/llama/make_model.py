"""Downloads SmolLM2-135M-Instruct, and writes it as the GGUF file that llama.cpp serves.

uv run --no-project --with gguf --with huggingface-hub tests/llama/make_model.py OUT.gguf
"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# It was trained on 8,192 tokens, but llama-server allows no context larger than the file states.
CONTEXT = 32_768
NORMAL_TOKEN, CONTROL_TOKEN = 1, 3


def downloaded(name):
    return Path(hf_hub_download(MODEL, name))


def add_settings(writer, config):
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_tokenizer(writer, tokenizer):
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [CONTROL_TOKEN if number in special else NORMAL_TOKEN for number in range(len(vocabulary))]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    writer.add_add_bos_token(False)


def tensors(data):
    """The weights are bfloat16, which numpy lacks: each is the upper half of a float32."""
    (size,) = struct.unpack("<Q", data[:8])
    for name, entry in json.loads(data[8 : 8 + size]).items():
        if name != "__metadata__":
            start, end = (8 + size + offset for offset in entry["data_offsets"])
            halves = np.frombuffer(data[start:end], np.uint16)
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_weights(writer, config, data):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in tensors(data):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs of a head, where the model rotates its halves.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        ours = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 2:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(ours, gguf.quantize(weights, kind), raw_dtype=kind)
        else:
            writer.add_tensor(ours, weights)


if __name__ == "__main__":
    config = json.loads(downloaded("config.json").read_text())
    draft = Path(f"{sys.argv[1]}.part")
    writer = gguf.GGUFWriter(draft, "llama")
    add_settings(writer, config)
    add_tokenizer(writer, json.loads(downloaded("tokenizer.json").read_text()))
    add_weights(writer, config, downloaded("model.safetensors").read_bytes())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.replace(sys.argv[1])
