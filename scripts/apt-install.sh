#!/usr/bin/env bash
# Installs Debian packages, through sudo unless it is run as root.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here: install $1 yourself, so that it is on the PATH." >&2
  exit 1
fi
as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@"
