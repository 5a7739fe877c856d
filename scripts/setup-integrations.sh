#!/usr/bin/env bash
# Installs what the gateway's reference tests run against: a LiteLLM proxy, llama.cpp's server and a small GGUF model.
# Needs Python 3.11, and either llama-server or micromamba on the PATH.
set -euo pipefail

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
python="$home/litellm/bin/python"
export HF_HUB_DISABLE_TELEMETRY=1

install_llama() {
  if [ -x "$home/llama/bin/llama-server" ]; then
    return
  elif command -v llama-server >/dev/null; then
    mkdir -p "$home/llama/bin"
    ln -sf "$(command -v llama-server)" "$home/llama/bin/llama-server"
  else
    micromamba create --quiet --yes --prefix "$home/llama" --channel conda-forge 'llama.cpp=9222=cpu*'
  fi
}

if ! [ -x "$home/llama/bin/llama-server" ] && ! command -v llama-server micromamba >/dev/null; then
  echo "Install llama.cpp, so that llama-server is on the PATH, or micromamba, which fetches it from conda-forge." >&2
  exit 1
fi
mkdir -p "$home"
install_llama &
llama=$!

[ -x "$python" ] || python3 -m venv "$home/litellm"
# uv installs LiteLLM's hundred packages in seconds.
"$python" -m pip install --quiet uv
"$python" -m uv pip install --quiet --python "$python" 'litellm[proxy]==1.108.22' gguf==0.19.0 huggingface-hub

[ -f "$home/smollm2-135m.gguf" ] || "$python" "$(dirname "$0")/write_gguf.py" "$home/smollm2-135m.gguf" \
  HuggingFaceTB/SmolLM2-135M-Instruct 12fd25f77366fa6b3b4b768ec3050bf629380bac

wait "$llama"
echo "LiteLLM and llama.cpp are in $home"
