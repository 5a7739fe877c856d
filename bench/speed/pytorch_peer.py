"""PyTorch with forward hooks. Reads its settings on standard input, then times one request per further line."""

import json
import sys
import time

import torch
from transformers import AutoModel, DynamicCache

settings = json.loads(sys.stdin.readline())
device = settings["device"]
torch.set_num_threads(settings["threads"])
# AutoModel has no output head, so the peer computes no logits either.
model = AutoModel.from_pretrained(settings["model"], revision=settings["revision"], dtype=getattr(torch, settings["dtype"]))
model = model.eval().to(device)
blocks = model.layers

outputs = {}
for layer, block in enumerate(blocks):
    block.register_forward_hook(lambda _, __, output, layer=layer: outputs.update({layer: output}))

cache, cached = DynamicCache(), []


def states_of(layers, tokens):
    return torch.cat([outputs[layer][:, -tokens:].float().flatten() for layer in layers]).cpu()


def plain(ids, layers, tokens):
    """As researchers write it: a whole pass a prompt."""
    model.layers = blocks
    model(torch.tensor([ids], device=device), use_cache=False)
    return states_of(layers, tokens)


def tuned(ids, layers, tokens):
    """No block above the deepest one read, and no token that the prompt before it had."""
    global cached
    model.layers = blocks[: max(layers) + 1]
    known = next((i for i, (a, b) in enumerate(zip(ids, cached)) if a != b), len(cached))
    known = min(known, len(ids) - tokens)
    if known < len(cached):
        cache.crop(known - len(cached))
    model(torch.tensor([ids[known:]], device=device), cache=cache, use_cache=True)
    assert cache.get_seq_length() == len(ids), "the cache was not used"
    cached = ids
    return states_of(layers, tokens)


def batched(ids, layers, tokens):
    """Rows sorted by length, and padded in batches of 16."""
    model.layers = blocks[: max(layers) + 1]
    rows = sorted(ids, key=len)
    for start in range(0, len(rows), 16):
        batch = rows[start : start + 16]
        padding = [len(batch[-1]) - len(row) for row in batch]
        padded = torch.tensor([[0] * count + row for count, row in zip(padding, batch)], device=device)
        mask = torch.tensor([[0] * count + [1] * len(row) for count, row in zip(padding, batch)], device=device)
        model(padded, attention_mask=mask, use_cache=False)
        states = states_of(layers, tokens)
    return states


def multiply(shape, repeats):
    rows, inputs, columns = shape
    x, weight = torch.ones(rows, inputs, dtype=torch.int8), torch.ones(columns, inputs, dtype=torch.int8).T
    for _ in range(repeats):
        product = torch._int_mm(x, weight)
    return product[0, :1]


print(json.dumps({"version": torch.__version__}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    run = {way.__name__: way for way in (plain, tuned, batched, multiply)}[request.pop("way")]
    start = time.perf_counter()
    with torch.inference_mode():
        values = run(**request)
    milliseconds = 1000 * (time.perf_counter() - start)
    print(json.dumps({"milliseconds": milliseconds, "values": values.tolist()}), flush=True)
