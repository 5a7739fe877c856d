#!/usr/bin/env bash
# Installs tslab as the Jupyter kernel `tripline`, and JupyterLab. With --headless, only what runs a notebook unseen.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(nbclient==0.10.2)
case "$*" in
  '') packages+=('jupyterlab>=4,<5') ;;
  --headless) ;;
  *) echo "Usage: npm run setup:notebooks [-- --headless]" >&2 && exit 2 ;;
esac

venv="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}/jupyter"
[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "${packages[@]}"
# ZeroMQ ships its binary, so no install script is needed.
npm ci --prefix notebooks --ignore-scripts --no-audit --no-fund

# `tslab install` would replace a tslab kernel of the user's own, and needs IPython.
spec="$(mktemp -d)"
trap 'rm -rf "$spec"' EXIT
node --print 'JSON.stringify({
  argv: [process.execPath, path.resolve("notebooks/node_modules/tslab/bin/tslab"), "kernel", "--config-path", "{connection_file}"],
  display_name: "TypeScript (Tripline)",
  language: "typescript",
})' >"$spec/kernel.json"
"$venv/bin/jupyter-kernelspec" install --user --name tripline "$spec"
