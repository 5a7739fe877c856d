"""Has the CUDA provider plan each graph that is named, and runs none. The plans are in the log, on standard error."""

import sys

import onnxruntime

options = onnxruntime.SessionOptions()
options.log_severity_level = 0
for path in sys.argv[1:]:
    print("GRAPH", file=sys.stderr, flush=True)
    onnxruntime.InferenceSession(path, options, providers=["CUDAExecutionProvider"], enable_fallback=False)
