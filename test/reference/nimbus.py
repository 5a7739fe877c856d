"""Mean-pooled, normalized embeddings from Transformers: {"folder", "texts"} on standard input."""
import json
import sys

import torch
from transformers import AutoModel, PreTrainedTokenizerFast

job = json.load(sys.stdin)
tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{job['folder']}/tokenizer.json")
model = AutoModel.from_pretrained(job["folder"]).eval()
with torch.no_grad():
    means = [model(torch.tensor([tokenizer.encode(text)])).last_hidden_state[0].mean(0) for text in job["texts"]]
print(json.dumps([(mean / mean.norm()).tolist() for mean in means]))
