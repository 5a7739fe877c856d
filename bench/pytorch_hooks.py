"""The peer: PyTorch with forward hooks. Reads a job on standard input, then times one pass per further line."""

import json
import sys
import time

import torch
from transformers import AutoModel

job = json.loads(sys.stdin.readline())
torch.set_num_threads(job["threads"])
# AutoModel has no output head, so the peer computes no logits either.
model = AutoModel.from_pretrained(job["model"], revision=job["revision"], dtype=getattr(torch, job["dtype"])).eval()

states = {}
for layer in job["layers"]:
    model.layers[layer].register_forward_hook(lambda _, __, output, layer=layer: states.update({layer: output[0, -1].float()}))

print(json.dumps({"version": torch.__version__}), flush=True)
for line in sys.stdin:
    ids = torch.tensor([json.loads(line)])
    start = time.perf_counter()
    with torch.inference_mode():
        model(ids, use_cache=False)
    milliseconds = 1000 * (time.perf_counter() - start)
    values = torch.cat([states[layer] for layer in job["layers"]]).tolist()
    print(json.dumps({"milliseconds": milliseconds, "values": values}), flush=True)
