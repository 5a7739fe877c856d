"""What PEFT computes. Reads checkpoints and LoRA settings on standard input, saves an adapter for each, and prints logits."""

import json
import sys

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM


@torch.no_grad()
def adapted_logits(model, out, lora, ids):
    torch.manual_seed(0)
    base = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32, attn_implementation="eager")
    network = get_peft_model(base, LoraConfig(task_type="CAUSAL_LM", **lora)).eval()
    for name, parameter in network.named_parameters():
        if "lora_" in name:  # half of them start at zero, which would test nothing
            parameter.normal_(0, 0.08)
    network.save_pretrained(out)
    return network(torch.tensor([ids]), logits_to_keep=1).logits[0, -1].tolist()


torch.set_num_threads(1)
json.dump([adapted_logits(**job) for job in json.load(sys.stdin)], sys.stdout)
