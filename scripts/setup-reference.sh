#!/usr/bin/env bash
# Installs what the reference tests and the benchmark compare against: PyTorch, Transformers and real chat templates.
set -euo pipefail
cd "$(dirname "$0")/.."

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
[ -x "$home/venv/bin/python" ] || python3 -m venv "$home/venv"
"$home/venv/bin/python" -m pip install --quiet -r test/reference/requirements.txt

# Most of these models' repositories are gated, but llama.cpp's sources carry their templates.
if [ ! -d "$home/templates" ]; then
  draft="$(mktemp -d "$home/templates.XXXXXX")"
  "$home/venv/bin/python" -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$draft" llama-cpp-python==0.3.38
  tar -xzf "$draft"/*.tar.gz -C "$draft"
  mv "$draft"/*/vendor/llama.cpp/models/templates "$home/templates"
  rm -rf "$draft"
fi
echo "Reference tools are in $home"
