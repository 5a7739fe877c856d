"""A text classifier of Prompt Guard 2 86M's shape, with random weights. Reads its settings, then times one request a line."""

import json
import sys
import time

import torch
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

WINDOW = 512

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
    model.to(getattr(torch, settings["dtype"]))
    return torch.inference_mode()(lambda ids: model(ids).logits)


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
    return lambda ids: session.run(None, {"ids": ids.numpy()})


classify = in_onnx_runtime() if settings["dtype"] == "int8" else in_pytorch()
print(json.dumps({}), flush=True)
for line in sys.stdin:
    texts = [torch.tensor([ids]) for ids in json.loads(line)["texts"]]
    start = time.perf_counter()
    for ids in texts:
        for window in ids.split(WINDOW, dim=1):
            classify(window)
    print(json.dumps({"milliseconds": 1000 * (time.perf_counter() - start)}), flush=True)
