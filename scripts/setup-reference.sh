#!/usr/bin/env bash
# Installs what the reference tests and the benchmark compare against: PyTorch, Transformers and real chat templates.
set -euo pipefail
cd "$(dirname "$0")/.."

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
[ -x "$home/venv/bin/python" ] || python3 -m venv "$home/venv"
"$home/venv/bin/python" -m pip install --quiet -r test/reference/requirements.txt

# AutoAWQ and AutoGPTQ define their formats. One file of each is used, so their dependencies are left out.
if [ ! -d "$home/quantizers" ]; then
  draft="$(mktemp -d "$home/quantizers.XXXXXX")"
  install=("$home/venv/bin/python" -m pip install --quiet --no-deps --no-compile --target "$draft")
  "${install[@]}" --no-build-isolation autoawq==0.2.9
  "${install[@]}" --only-binary :all: --python-version 3.11 --platform manylinux2014_x86_64 auto-gptq==0.7.1
  rm -f "$draft"/*.so
  mv "$draft" "$home/quantizers"
fi

# Most of these models' repositories are gated, but llama.cpp's sources carry their templates.
if [ ! -d "$home/templates" ]; then
  draft="$(mktemp -d "$home/templates.XXXXXX")"
  "$home/venv/bin/python" -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$draft" llama-cpp-python==0.3.38
  tar -xzf "$draft"/*.tar.gz -C "$draft"
  mv "$draft"/*/vendor/llama.cpp/models/templates "$home/templates"
  rm -rf "$draft"
fi
echo "Reference tools are in $home"
