"""llama.cpp. Reads its settings on standard input, then times one request per further line."""

import json
import sys
import time

import llama_cpp

settings = json.loads(sys.stdin.readline())
threads = settings["threads"]
model = llama_cpp.Llama(
    settings["file"],
    n_ctx=settings["window"],
    n_threads=threads,
    n_threads_batch=threads,
    flash_attn=settings["isFlash"],
    verbose=False,
)
prompt = []

print(json.dumps({"version": llama_cpp.__version__}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    start = time.perf_counter()
    if request["ids"] != prompt:
        prompt = request["ids"]
        model.reset()
        model.eval(prompt)
    if steps := request.get("steps"):
        model.n_tokens = len(prompt)
        start = time.perf_counter()
        # It is spared the sampling: any token costs the same.
        for token in prompt[:steps]:
            model.eval([token])
    print(json.dumps({"milliseconds": 1000 * (time.perf_counter() - start) / (steps or 1)}), flush=True)
