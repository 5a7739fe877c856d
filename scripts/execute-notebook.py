"""Runs a notebook and prints it with its outputs. `jupyter execute` would stamp every cell with the time."""

import os
import sys

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

notebook = nbformat.read(sys.argv[1], as_version=4)
client = NotebookClient(notebook, record_timing=False, coalesce_streams=True, shutdown_kernel="immediate")
try:
    client.execute()
except CellExecutionError as error:
    sys.exit(str(error))
except AssertionError as error:  # nbclient cleans up twice after a dead kernel, which hides the cause
    sys.exit(f"the kernel failed: {error.__context__}")
# The kernel shares our output and makes it non-blocking, which would cut a long notebook short.
os.set_blocking(sys.stdout.fileno(), True)
sys.stdout.buffer.write(f"{nbformat.writes(notebook)}\n".encode())
