#!/usr/bin/env bash
# Installs the benchmark's peers. llama.cpp is built for this processor, as packaged builds prefill at a third of the speed.
# Needs Python 3.11, CMake and a C++ compiler.
set -euo pipefail
cd "$(dirname "$0")/.."
bash scripts/setup-reference.sh

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
python="$home/venv/bin/python"
"$python" -m pip install --quiet gguf==0.19.0 diskcache onnx==1.24.0 onnxruntime==1.30.0
if [ ! -d "$home/native/llama_cpp" ]; then
  draft="$(mktemp -d "$home/native.XXXXXX")"
  trap 'rm -rf "$draft"' EXIT
  "$python" -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$draft" llama-cpp-python==0.3.38
  tar -xzf "$draft"/*.tar.gz -C "$draft" --strip-components 1
  # The library alone: installing the package would also build tools that take three times as long.
  cmake -S "$draft/vendor/llama.cpp" -B "$draft/build" --log-level ERROR -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON \
    -DCMAKE_CXX_FLAGS=-w -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON -DLLAMA_BUILD_COMMON=OFF \
    -DCMAKE_LIBRARY_OUTPUT_DIRECTORY="$draft/llama_cpp/lib" >/dev/null
  cmake --build "$draft/build" --target llama --parallel "$(nproc)" >/dev/null
  mkdir -p "$draft/llama_cpp/lib" "$home/native"
  find "$draft/build" -name 'lib*.so*' -exec cp -a {} "$draft/llama_cpp/lib" \;
  mv "$draft/llama_cpp" "$home/native"
fi
echo "The benchmark's peers are in $home"
