#!/usr/bin/env bash
# Opens the notebooks in JupyterLab, with its news feed, update check and extension search off.
set -euo pipefail
cd "$(dirname "$0")/.."

lab="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}/jupyter/bin/jupyter-lab"
[ -x "$lab" ] || { echo 'JupyterLab is missing; run `npm run setup:notebooks` first' >&2 && exit 2; }
exec "$lab" notebooks --LabApp.news_url=None --LabApp.extension_manager=readonly \
  --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "$@"
