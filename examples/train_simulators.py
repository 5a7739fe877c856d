"""Trains one LoRA adapter for each of the honeypot's simulators, over one base model.

    tripline simulator-sets traces.jsonl --out sets
    python examples/train_simulators.py HuggingFaceTB/SmolLM2-360M-Instruct sets --out adapters

Needs torch, transformers and peft. See docs/reference/simulators.md.
"""

import argparse
import json
import random
import sys
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

ROLES = ["assistant", "user", "environment"]
# Tripline applies adapters to the blocks' projections, and to nothing else.
MODULES = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
# Llama's templates print the day, which Tripline fixes at this one.
DATE = "26 Jul 2024"


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("expected 1 or more")
    return int(text)


def sets_folder(text):
    """Checked at the start, and not when an hour's training reaches the last role."""
    for role in ROLES:
        if not Path(text, f"{role}.jsonl").is_file():
            raise argparse.ArgumentTypeError(f"{text} has no {role}.jsonl; `tripline simulator-sets` writes it")
    return Path(text)


def read_set(path, tokenizer, longest):
    """Each row as its prompt's tokens and its target's. A long row is left out, since a cut could lose an injection."""
    rows = []
    with open(path, encoding="utf-8") as file:
        for line in filter(str.strip, file):
            *prompt, target = json.loads(line)["messages"]
            text = tokenizer.apply_chat_template(prompt, add_generation_prompt=True, tokenize=False, date_string=DATE)
            rows.append(tokenizer([text, target["content"] + tokenizer.eos_token], add_special_tokens=False).input_ids)
    fitting = [(prompt, target) for prompt, target in rows if len(prompt) + len(target) <= longest]
    if len(fitting) < len(rows):
        print(f"{path}: left out {len(rows) - len(fitting)} rows of more than {longest} tokens")
    return fitting


def loss_of(model, prompt, target):
    """Summed over the target's tokens. The prompt's logits are never computed."""
    ids = torch.tensor([prompt + target], device=model.device)
    logits = model(ids[:, :-1], logits_to_keep=len(target), use_cache=False).logits[0]  # [target, vocabulary]
    return torch.nn.functional.cross_entropy(logits.float(), ids[0, len(prompt) :], reduction="sum")


@torch.no_grad()
def mean_loss(model, rows):
    return sum(loss_of(model, *row).item() for row in rows) / sum(len(target) for _, target in rows)


def train(model, rows, options):
    shuffler = random.Random(options.seed)
    order = [row for _ in range(options.epochs) for row in shuffler.sample(rows, len(rows))]
    batches = [order[start : start + options.batch] for start in range(0, len(order), options.batch)]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=options.rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, len(batches))
    for step, batch in enumerate(batches, 1):
        tokens = sum(len(target) for _, target in batch)
        total = 0
        for row in batch:  # one at a time, which needs no padding
            loss = loss_of(model, *row) / tokens
            loss.backward()
            total += loss.item()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % max(1, len(batches) // 10) == 0:
            print(f"  step {step} of {len(batches)}, loss {total:.3f}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a hub id or a checkpoint folder")
    parser.add_argument("sets", type=sets_folder, help="the folder that `tripline simulator-sets` wrote")
    parser.add_argument("--out", type=Path, required=True, help="gets one PEFT folder a role")
    parser.add_argument("--held-out", type=sets_folder, help="sets from other traces, for the loss before and after")
    parser.add_argument("--held-out-rows", type=positive, help="the most held-out rows a role")
    parser.add_argument("--rows", type=positive, help="the most training rows a role")
    parser.add_argument("--longest", type=positive, default=4096, help="the most tokens in a row")
    parser.add_argument("--epochs", type=positive, default=1)
    parser.add_argument("--batch", type=positive, default=8)
    parser.add_argument("--rank", type=positive, default=16)
    parser.add_argument("--rate", type=float, default=3e-4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--revision")
    parser.add_argument("--dtype", choices=["float32", "bfloat16"], default="float32", help="of the frozen base")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)

    # This class follows tokenizer.json, as Tripline does. AutoTokenizer may swap in other splitting rules.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(options.model, revision=options.revision)
    base = AutoModelForCausalLM.from_pretrained(options.model, revision=options.revision, dtype=options.dtype)
    base.to("cuda" if torch.cuda.is_available() else "cpu")
    for role in ROLES:
        rows = read_set(options.sets / f"{role}.jsonl", tokenizer, options.longest)[: options.rows]
        if not rows:
            print(f"{role}: no rows, so no adapter")
            continue
        held_out = read_set(options.held_out / f"{role}.jsonl", tokenizer, options.longest) if options.held_out else []
        held_out = held_out[: options.held_out_rows]
        before = held_out and mean_loss(base, held_out)
        torch.manual_seed(options.seed)
        config = LoraConfig(task_type="CAUSAL_LM", r=options.rank, lora_alpha=2 * options.rank, target_modules=MODULES)
        model = get_peft_model(base, config)
        train(model, rows, options)
        model.save_pretrained(options.out / role)
        losses = f"; held-out loss {before:.3f} before, {mean_loss(model, held_out):.3f} after" if held_out else ""
        print(f"{role}: {len(rows)} rows{losses}", flush=True)
        base = model.unload()
        # Left behind, it would have PEFT take the next role's adapter for a second one.
        vars(base).pop("peft_config", None)


if __name__ == "__main__":
    main()
