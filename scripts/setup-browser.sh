#!/usr/bin/env bash
# Installs Debian's Chromium for the console's tests, unless CHROMIUM names a browser or one is on the PATH.
set -euo pipefail

find_browser() {
  command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome
}

if ! find_browser >/dev/null; then
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here: install Chromium or Chrome, and put its path in CHROMIUM." >&2
    exit 1
  fi
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core
fi
"$(find_browser | head -n 1)" --version
