#!/usr/bin/env bash
# Installs the CUDA provider of the pinned ONNX Runtime beside stand-ins for NVIDIA's libraries, which compute nothing.
# It can then say where it would run each node of a graph, on a machine with no GPU. Needs Linux x64 and a C compiler.
set -euo pipefail
cd "$(dirname "$0")/.."

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
version="$(node -p "require('./package.json').dependencies['onnxruntime-node']")"
folder="$home/cuda-$version"
if [ ! -d "$folder" ]; then
  mkdir -p "$home"
  draft="$(mktemp -d "$folder.XXXXXX")"
  trap 'rm -rf "$draft"' EXIT
  python3 -m venv "$draft/venv"
  "$draft/venv/bin/python" -m pip install --quiet --no-compile "onnxruntime-gpu==$version"
  mv "$draft" "$folder"
fi
provider="$(find "$folder/venv/lib" -name libonnxruntime_providers_cuda.so)"
nm -D --undefined-only "$provider" |
  sed -nE 's/^ *U (cu[A-Za-z0-9_]+|__cuda[A-Za-z0-9_]+).*/__attribute__((weak)) int \1() { return 0; }/p' >"$folder/calls.c"
for library in $(readelf -d "$provider" | grep -oE 'libcu[A-Za-z]+\.so\.[0-9]+'); do
  echo "$library { global: *; };" >"$folder/version"
  cc -shared -fPIC "$folder/calls.c" test/kernels/driver.c -o "$folder/$library" -Wl,-soname,"$library" -Wl,--version-script,"$folder/version"
done
echo "The CUDA provider is in $folder"
