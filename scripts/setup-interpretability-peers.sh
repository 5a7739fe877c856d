#!/usr/bin/env bash
# Installs TransformerLens and nnsight, the peers of `npm run bench:sites`. They get a virtual environment of their
# own, since they pin their own dependencies, and take PyTorch from the reference tests' environment.
set -euo pipefail
cd "$(dirname "$0")/.."

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
[ -x "$home/venv/bin/python" ] || bash scripts/setup-reference.sh
[ -x "$home/interpretability/bin/python" ] || python3 -m venv "$home/interpretability"
packages() { "$home/$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }
packages venv >"$(packages interpretability)/reference.pth"
"$home/interpretability/bin/python" -m pip install --quiet --no-compile transformer-lens==4.3.0 nnsight==0.8.1
echo "TransformerLens and nnsight are in $home/interpretability"
