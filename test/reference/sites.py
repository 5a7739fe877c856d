"""Each site as PyTorch hooks see and change it. Reads a JSON list of jobs on standard input and prints a list of results."""

import json
import sys
from contextlib import ExitStack, contextmanager
from functools import lru_cache

import torch
from transformers import AutoModelForCausalLM

# For each site: its module in a block, and whether the site is that module's input, its output or its second output.
BLOCK_SITES = {
    "block-input": ("", "input"),
    "pattern": ("self_attn", "second"),
    "heads": ("self_attn.o_proj", "input"),
    "attention": ("self_attn", "output"),
    "neurons": ("mlp.down_proj", "input"),
    "mlp": ("mlp", "output"),
    "block": ("", "output"),
}


@lru_cache(1)
def load(model, revision):
    return AutoModelForCausalLM.from_pretrained(model, revision=revision, dtype=torch.float32, attn_implementation="eager")


def points_of(network):
    body = network.model
    points = {("embedding", 0): (body.embed_tokens, "output"), ("final-norm", len(body.layers) - 1): (body.norm, "output")}
    for layer, block in enumerate(body.layers):
        for site, (path, side) in BLOCK_SITES.items():
            points[site, layer] = (block.get_submodule(path), side)
    return points


@contextmanager
def hooked(network, changes):
    """`changes` maps a site and a layer to a function of the states, which returns the states to go on with."""
    with ExitStack() as stack:
        for point, (module, side) in points_of(network).items():
            if point not in changes:
                continue

            def before(_, inputs, change=changes[point]):
                return (change(inputs[0]), *inputs[1:])

            def after(_, __, output, change=changes[point], place=int(side == "second")):
                if not isinstance(output, tuple):
                    return change(output)
                return (*output[:place], change(output[place]), *output[place + 1 :])

            stack.enter_context(module.register_forward_pre_hook(before) if side == "input" else module.register_forward_hook(after))
        yield


def states_of(network, ids):
    states = {}
    with hooked(network, {point: lambda x, point=point: states.setdefault(point, x) for point in points_of(network)}):
        network(torch.tensor([ids]), logits_to_keep=1)
    return states


def sites(model, ids, donor, positions, out, revision=None):
    """Writes each point's states to a file, and each site's logits once the donor is patched in at one layer."""
    network = load(model, revision)
    own, other = states_of(network, ids), states_of(network, donor)
    layers, patched = {}, {}
    for (site, layer), states in sorted(own.items()):
        layers.setdefault(site, []).append(layer)
        states.contiguous().numpy().tofile(f"{out}/{site}.{layer}")
    for site in layers.keys() - {"pattern"}:
        point = (site, layers[site][len(layers[site]) // 3])

        def put(x):
            rows = x.clone().view(len(ids), -1)
            rows[positions] = other[point].reshape(len(ids), -1)[positions]
            return rows.view(x.shape)

        with hooked(network, {point: put}):
            network(torch.tensor([ids]), logits_to_keep=1).logits.numpy().tofile(f"{out}/{site}.logits")
        patched[site] = point[1]
    return {"layers": layers, "patched": patched}


def induction(model, revision, search, check, ablations):
    """Each head's induction score on `search`, and the loss on the repeat in `check` without each list of heads."""
    network = load(model, revision)
    half, size = len(search) // 2, network.config.head_dim
    patterns = [states for (site, _), states in states_of(network, search).items() if site == "pattern"]
    queries = torch.arange(half, 2 * half)
    scores = torch.cat([pattern[0][:, queries, queries - half + 1].mean(1) for pattern in patterns])
    losses = []
    for heads in ablations:
        masks = {each["layer"]: torch.ones(network.config.num_attention_heads * size) for each in heads}
        for each in heads:
            masks[each["layer"]][each["head"] * size : (each["head"] + 1) * size] = 0
        with hooked(network, {("heads", layer): mask.mul for layer, mask in masks.items()}):
            logits = network(torch.tensor([check])).logits[0, half:-1]
        losses.append(torch.nn.functional.cross_entropy(logits, torch.tensor(check[half + 1 :])).item())
    return {"scores": scores.tolist(), "losses": losses}


TASKS = {task.__name__: task for task in (sites, induction)}

torch.set_num_threads(1)  # other test files run meanwhile, and threads that share a core spin
with torch.no_grad():
    print(json.dumps([TASKS[job.pop("task")](**job) for job in json.load(sys.stdin)]))
