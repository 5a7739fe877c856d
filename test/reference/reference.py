"""What PyTorch and Transformers compute. Reads a JSON list of jobs on standard input and prints a list of results."""

import json
import sys
from datetime import datetime
from types import SimpleNamespace

import torch
from safetensors import safe_open
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast
from transformers.utils import chat_template_utils

# Tripline shows templates one fixed date, so Transformers' clock is set to it.
chat_template_utils.datetime = SimpleNamespace(now=lambda: datetime(2024, 7, 26))


def make_checkpoint(folder, config, dtype, shards):
    """Transformers builds and saves the model, so names and shapes are its own. The config keeps the test's spelling."""
    torch.manual_seed(0)
    with open(f"{folder}/config.json", "w") as file:
        json.dump(config, file)
    model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder))
    for name, parameter in model.named_parameters():
        if "norm" in name:
            parameter.data.normal_(1, 0.2)
        else:
            parameter.data.normal_(0, 0.3 if parameter.dim() == 1 else parameter.shape[1] ** -0.5)
    model.to({"F32": torch.float32, "F16": torch.float16, "BF16": torch.bfloat16}[dtype])
    model.save_pretrained(folder, max_shard_size="100KB" if shards > 1 else "1GB")
    with open(f"{folder}/config.json", "w") as file:
        json.dump(config, file)


def forward(model, ids, revision=None, new_tokens=0):
    network = AutoModelForCausalLM.from_pretrained(model, revision=revision, dtype=torch.float32, attn_implementation="eager")
    states = []
    hooks = [block.register_forward_hook(lambda _, __, output: states.append(output[0])) for block in network.model.layers]
    tokens = torch.tensor([ids])
    logits = network(tokens, logits_to_keep=1).logits[0, -1]
    for hook in hooks:
        hook.remove()
    reply = network.generate(tokens, max_new_tokens=new_tokens, do_sample=False)[0, len(ids) :].tolist() if new_tokens else []
    return {
        "last": [state[-1].tolist() for state in states],
        "mean": [state.mean(0).tolist() for state in states],
        "logits": logits.tolist(),
        "reply": reply,
    }


def render(tokenizer, revision, conversations, template=None):
    # This class follows tokenizer.json. AutoTokenizer swaps in GPT-2's splitting rules, which SmolLM2 was not trained with.
    loaded = PreTrainedTokenizerFast.from_pretrained(tokenizer, revision=revision)
    results = []
    for conversation in conversations:
        try:
            text = loaded.apply_chat_template(
                conversation["messages"],
                tools=conversation.get("tools"),
                chat_template=template,
                add_generation_prompt=True,
                tokenize=False,
                **conversation.get("chat_template_kwargs", {}),
            )
            results.append({"text": text, "ids": loaded(text, add_special_tokens=False).input_ids})
        except Exception as error:
            results.append({"error": str(error)})
    return results


def read_safetensors(path):
    with safe_open(path, "pt") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}
        return {
            "metadata": file.metadata(),
            "tensors": {name: {"dtype": str(t.dtype), "shape": list(t.shape), "values": t.flatten().tolist()} for name, t in tensors.items()},
        }


TASKS = {task.__name__: task for task in (make_checkpoint, forward, render, read_safetensors)}

with torch.no_grad():
    print(json.dumps([TASKS[job.pop("task")](**job) for job in json.load(sys.stdin)]))
