"""write_gguf.py FILE MODEL REVISION: writes a SmolLM2 checkpoint as llama.cpp's Q8_0."""

import json, sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
    path = hf_hub_download(sys.argv[2], name, revision=sys.argv[3])
folder = Path(path).parent
config, tokenizer = (json.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

draft = Path(sys.argv[1] + ".draft")
writer = gguf.GGUFWriter(draft, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = tokenizer["model"]["vocab"]
special = {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
data = Path(path).read_bytes()
start = 8 + int.from_bytes(data[:8], "little")
for name, entry in json.loads(data[8:start]).items():
    if name == "__metadata__":
        continue
    begin, end = entry["data_offsets"]
    bfloats = np.frombuffer(data[start + begin : start + end], "<u2")
    weight = (bfloats.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
    # llama.cpp rotates neighbouring rows of a head, where Transformers rotates its two halves.
    if count := heads.get(name.split(".")[-2]):
        weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
    kind = gguf.GGMLQuantizationType["Q8_0" if weight.ndim == 2 else "F32"]
    writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weight, kind), raw_dtype=kind)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
draft.rename(sys.argv[1])
