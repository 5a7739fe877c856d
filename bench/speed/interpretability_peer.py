"""TransformerLens or nnsight, in fp32. Reads its settings on standard input, then times one request per further line.

Each is given its fastest ordinary use: no gradients, only the sites that Tripline keeps, and no logits but the last
token's where it allows that. Both take eager attention, without which there are no patterns.
"""

import json
import sys
import time
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForCausalLM, AutoTokenizer

replies, sys.stdout = sys.stdout, sys.stderr  # the libraries print
settings = json.loads(sys.stdin.readline())
torch.set_num_threads(settings["threads"])
torch.set_grad_enabled(False)
name, revision = settings["model"], settings["revision"]
network = AutoModelForCausalLM.from_pretrained(name, revision=revision, dtype=torch.float32, attn_implementation="eager")
tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
blocks = network.config.num_hidden_layers


class Lens:
    HOOKS = ("hook_resid_pre", "attn.hook_pattern", "attn.hook_z", "hook_attn_out", "mlp.hook_post", "hook_mlp_out", "hook_resid_post")

    def __init__(self):
        from transformer_lens.model_bridge import TransformerBridge

        folder = str(Path(hf_hub_download(name, "config.json", revision=revision)).parent)
        self.model = TransformerBridge.boot_transformers(folder, hf_model=network, tokenizer=tokenizer, device="cpu")

    def cache(self, ids):
        names = ["hook_embed", *(f"blocks.{layer}.{hook}" for layer in range(blocks) for hook in self.HOOKS), "ln_final.hook_out"]
        _, cache = self.model.run_with_cache(torch.tensor([ids]), names_filter=names, logits_to_keep=1)
        return [cache[each] for each in names]

    def sweep(self, ids, donor, answer, versus):
        from transformer_lens import patching

        _, cache = self.model.run_with_cache(torch.tensor([donor]))
        metric = lambda logits: logits[0, -1, answer] - logits[0, -1, versus]
        return [patching.get_act_patch_resid_pre(self.model, torch.tensor([ids]), cache, metric)]

    def tuned_sweep(self, ids, donor, answer, versus):
        """By hand: a layer's positions go in one batch, which skips the blocks below that layer."""
        is_input = lambda hook: hook.endswith("hook_resid_pre")
        own, clean = (self.model.run_with_cache(torch.tensor([each]), names_filter=is_input)[1] for each in (ids, donor))
        each, scores = torch.arange(len(ids)), []
        for layer in range(blocks):
            hook = f"blocks.{layer}.hook_resid_pre"
            batch = own[hook].repeat(len(ids), 1, 1)
            batch[each, each] = clean[hook][0]
            logits = self.model(batch, start_at_layer=layer, logits_to_keep=1)[:, -1]
            scores.append(logits[:, answer] - logits[:, versus])
        return scores


class Nnsight:
    def __init__(self):
        from nnsight import NNsight

        self.model = NNsight(network)

    def cache(self, ids):
        model, states = self.model, []
        with model.trace(torch.tensor([ids]), logits_to_keep=1, use_cache=False):
            states.append(model.model.embed_tokens.output)
            for block in model.model.layers:
                entering, heads = block.input, block.self_attn.o_proj.input
                attention, pattern = block.self_attn.output
                states.extend([entering, pattern, heads, attention, block.mlp.down_proj.input, block.mlp.output, block.output])
            states.append(model.model.norm.output)
        return states

    def sweep(self, ids, donor, answer, versus):
        """A layer's positions go in one batch."""
        model, clean, scores = self.model, [], []
        with model.trace(torch.tensor([donor]), logits_to_keep=1, use_cache=False):
            clean.extend([block.input for block in model.model.layers])
        each = torch.arange(len(ids))
        for layer in range(blocks):
            with model.trace(torch.tensor([ids] * len(ids)), logits_to_keep=1, use_cache=False):
                model.model.layers[layer].input[each, each] = clean[layer][0]
                logits = model.lm_head.output[:, -1]
                scores.append(logits[:, answer] - logits[:, versus])
        return scores


peer = {"TransformerLens": Lens, "nnsight": Nnsight}[settings["peer"]]()
print("{}", file=replies, flush=True)
for line in sys.stdin:
    request = json.loads(line)
    way = request.pop("way")
    start, used = time.perf_counter(), time.process_time()
    tensors = getattr(peer, way)(**request)
    times = {"milliseconds": 1000 * (time.perf_counter() - start), "cpu": 1000 * (time.process_time() - used)}
    # What the result is checked by: every score of a sweep, or the last token's final norm.
    values = torch.cat([each.flatten() for each in tensors]) if way.endswith("sweep") else tensors[-1][0, -1]
    floats = sum(each.numel() for each in tensors)
    del tensors
    print(json.dumps({**times, "floats": floats, "values": values.tolist()}), file=replies, flush=True)
