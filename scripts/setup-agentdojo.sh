#!/usr/bin/env bash
# Installs AgentDojo, whose environments, attacks and checks the evaluation of the guards runs against.
set -euo pipefail
cd "$(dirname "$0")/.."

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
venv="$home/agentdojo"
python="$venv/bin/python"
requirements=bench/agentdojo/requirements.txt

# The copy is made last, so an install that was cut short is tried again.
if ! [ -x "$python" ] || ! cmp -s "$requirements" "$venv/requirements.txt"; then
  [ -x "$python" ] || python3 -m venv "$venv"
  "$python" -m pip install --quiet uv
  "$python" -m uv pip install --quiet --compile-bytecode --python "$python" -r "$requirements"
  cp "$requirements" "$venv/requirements.txt"
fi
echo "AgentDojo is in $venv"
