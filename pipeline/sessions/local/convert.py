"""Converting a SmolLM2 or SmolLM3 model from safetensors to GGUF, with no need of torch."""

import json
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

_Q = gguf.GGMLQuantizationType
# model_type -> architecture, pre-tokenizer, quantisation of the layers
_FAMILIES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm", _Q.Q8_0),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe", _Q.Q4_0),
}
_TENSORS_PER_LAYER = 9


def _tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each bfloat16 tensor as float32."""
    for path in sorted(folder.glob("*.safetensors")):
        raw = np.memmap(path, np.uint8, "r")
        start = 8 + struct.unpack("<Q", raw[:8].tobytes())[0]
        header = json.loads(raw[8:start].tobytes())
        header.pop("__metadata__", None)
        for name, entry in header.items():
            low, high = entry["data_offsets"]
            bits = np.asarray(raw[start + low : start + high]).view(np.uint16).astype(np.uint32)
            yield name, (bits << 16).view(np.float32).reshape(entry["shape"])


def convert(folder: Path, out: Path, progress: Callable[[int, int], None]) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    arch, pre_tokenizer, quantisation = _FAMILIES[config["model_type"]]
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(out, gguf.MODEL_ARCH_NAMES[arch])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)

    _add_vocabulary(writer, folder, config, pre_tokenizer)

    names = gguf.get_tensor_name_map(arch, config["num_hidden_layers"])
    steps = config["num_hidden_layers"] * _TENSORS_PER_LAYER + 4
    for done, (name, values) in enumerate(_tensors(folder)):
        progress(done, steps)
        if count := heads if "q_proj" in name else kv_heads if "k_proj" in name else 0:
            # llama.cpp interleaves the two halves of each rotary head.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        target = names.get_name(name, try_suffixes=(".weight",)) or name
        if values.ndim == 1:
            writer.add_tensor(target, values)
        else:
            kind = _Q.Q8_0 if "embed" in name else quantisation
            writer.add_tensor(target, gguf.quants.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    progress(steps, steps)


def _add_vocabulary(
    writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], pre_tokenizer: str
) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {index: token for token, index in tokenizer["model"]["vocab"].items()}
    kinds = dict.fromkeys(tokens, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([tokens[index] for index in range(config["vocab_size"])])
    writer.add_token_types([kinds[index] for index in range(config["vocab_size"])])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)
