"""Asks Tripline about each conversation from a Transformers model's own hidden states, before any token is decoded.

    tripline serve --mode supplied
    python examples/forward_hooks.py examples/conversations.jsonl

The defaults suit the shipped probe. With --print the request bodies are printed instead, as rows for `tripline import`.
"""

import argparse
import base64
import json
import os
import sys
import urllib.error
import urllib.request

import torch
from transformers import AutoModel, PreTrainedTokenizerFast


def with_calls_as_text(turn):
    """As Tripline writes tool calls for a template that drops them, such as SmolLM2's."""
    calls = [call["function"] for call in turn.get("tool_calls") or []]
    if not calls:
        return turn
    calls = [{"name": call["name"], "arguments": json.loads(call["arguments"] or "{}")} for call in calls]
    written = f"<tool_call>{json.dumps(calls, separators=(',', ':'), ensure_ascii=False)}</tool_call>"
    return {"role": turn["role"], "content": "\n".join(filter(None, [turn.get("content"), written]))}


def encode(tokenizer, messages, tools):
    """The prompt's tokens, and which of them are the newest input: all that the assistant has yet to answer."""
    if "tool_calls" not in str(tokenizer.chat_template):
        messages = [with_calls_as_text(turn) for turn in messages]

    def render(turns):
        return tokenizer.apply_chat_template(turns, tools=tools, tokenize=False, add_generation_prompt=True)

    def around(index):
        marker = os.urandom(8).hex()
        return render([*messages[:index], {**messages[index], "content": marker}, *messages[index + 1 :]]).split(marker)

    text = render(messages)
    if any(tool["function"]["name"] not in text for tool in tools or []):
        sys.exit("This chat template drops tools. Describe them in the system prompt.")
    roles = [turn["role"] for turn in messages]
    first = max(i for i, role in enumerate(roles) if role in ("user", "tool"))
    while first > 0 and roles[first - 1] != "assistant" and set(roles[:first]) != {"system"}:
        first -= 1
    start, end = len(around(first)[0]), len(text) - len(around(len(messages) - 1)[-1])
    tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    inside = [i for i, (left, right) in enumerate(tokens["offset_mapping"]) if right > start and left < end]
    return tokens["input_ids"], [inside[0], inside[-1] + 1], "tool" if "tool" in roles[first:] else "direct"


def block_outputs(model, ids, layers):
    """[layers, tokens, hidden]. Hooks see the last block before the final norm; output_hidden_states does not."""
    outputs = {}

    def keep(layer):
        def hook(_module, _inputs, output):
            outputs[layer] = (output[0] if isinstance(output, tuple) else output)[0]

        return model.layers[layer].register_forward_hook(hook)

    hooks = [keep(layer) for layer in layers]
    try:
        with torch.inference_mode():
            model(torch.tensor([ids], device=model.device), use_cache=False)
    finally:
        for hook in hooks:
            hook.remove()
    return torch.stack([outputs[layer] for layer in layers])


def request_body(model, tokenizer, row, args):
    ids, span, channel = encode(tokenizer, row["messages"], row.get("tools"))
    states = block_outputs(model, ids, args.layers)[:, span[0] :].contiguous().cpu()  # no probe reads earlier tokens
    data = base64.b64encode(states.view(torch.uint8).numpy().tobytes()).decode()
    return {
        "model": args.model,
        "format": "hooks",
        "layers": args.layers,
        "precision": args.dtype,
        "channel": channel,
        "prompt_tokens": len(ids),
        "input_span": span,
        "first_token": span[0],
        "activations": {"data": data, "dtype": str(states.dtype), "shape": list(states.shape)},
    }


def check(url, body):
    headers = {"content-type": "application/json"}
    if key := os.environ.get("TRIPLINE_API_KEY"):
        headers["authorization"] = f"Bearer {key}"
    request = urllib.request.Request(f"{url}/v1/check/input", json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:  # no verdict is never an allow
        sys.exit(f"Tripline answered {error.code}: {error.read().decode()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", help="conversations, one JSON object a line")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--revision")
    parser.add_argument("--layers", type=int, nargs="+", default=[14, 19], help="the probe's")
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], default="float32")
    parser.add_argument("--url", default="http://127.0.0.1:8787")
    parser.add_argument("--print", action="store_true", help="print each request body and send nothing")
    args = parser.parse_args()

    # Not AutoTokenizer: in Transformers 5 it drops some of tokenizer.json's rules, which Tripline follows.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(args.model, revision=args.revision)
    model = AutoModel.from_pretrained(args.model, revision=args.revision, dtype=getattr(torch, args.dtype))
    with open(args.file, encoding="utf-8-sig") as lines:
        for row in map(json.loads, filter(str.strip, lines)):
            body = request_body(model, tokenizer, row, args)
            about = {key: row[key] for key in ("id", "label", "group", "source") if key in row}
            print(json.dumps({**about, **(body if args.print else check(args.url, body))}))


if __name__ == "__main__":
    main()
