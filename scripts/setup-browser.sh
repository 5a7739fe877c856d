#!/usr/bin/env bash
# Installs Debian's Chromium for the console's tests, unless CHROMIUM names a browser or one is on the PATH.
set -euo pipefail

find_browser() {
  command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome
}

find_browser >/dev/null || bash "$(dirname "$0")/apt-install.sh" chromium fonts-dejavu-core
"$(find_browser | head -n 1)" --version
