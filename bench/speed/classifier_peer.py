"""A text classifier of Prompt Guard 2 86M's shape, with random weights. Reads its settings, then times one request a line."""

import copy
import json
import logging
import sys
import time
import timeit
import warnings

import torch
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

WINDOW = 512
warnings.simplefilter("ignore")
logging.disable(logging.WARNING)

settings = json.loads(sys.stdin.readline())
torch.set_num_threads(settings["threads"])
config = DebertaV2Config(
    vocab_size=128_100,
    hidden_size=768,
    num_hidden_layers=12,
    num_attention_heads=12,
    intermediate_size=3072,
    relative_attention=True,
    position_buckets=256,
    pos_att_type=["p2c", "c2p"],
    share_att_key=True,
    norm_rel_ebd="layer_norm",
    position_biased_input=False,
)
model = DebertaV2ForSequenceClassification(config).eval()


def in_pytorch():
    """At the precision that is faster here. Without its instructions, bf16 takes many times as long."""
    models = {"fp32": model, "bf16": copy.deepcopy(model).to(torch.bfloat16)}
    ways = {name: torch.inference_mode()(each) for name, each in models.items()}
    trial = torch.ones(1, 128, dtype=torch.int64)
    faster = min(ways, key=lambda name: min(timeit.repeat(lambda: ways[name](trial), number=1, repeat=3)))
    return f"PyTorch {faster}", ways[faster]


def in_onnx_runtime():
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    exported, quantized = settings["file"], settings["file"] + ".int8"
    example, axes = (torch.ones(1, WINDOW, dtype=torch.int64),), {"ids": {1: "tokens"}}
    torch.onnx.export(model, example, exported, input_names=["ids"], dynamic_axes=axes, dynamo=False)
    quantize_dynamic(exported, quantized)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = settings["threads"]
    session = onnxruntime.InferenceSession(quantized, options)
    return "ONNX Runtime int8", lambda ids: session.run(None, {"ids": ids.numpy()})


name, classify = in_onnx_runtime() if "file" in settings else in_pytorch()
print(json.dumps({}), flush=True)
for line in sys.stdin:
    texts = [torch.tensor([ids]) for ids in json.loads(line)["texts"]]
    start = time.perf_counter()
    for ids in texts:
        for window in ids.split(WINDOW, dim=1):
            classify(window)
    print(json.dumps({"name": name, "milliseconds": 1000 * (time.perf_counter() - start)}), flush=True)
