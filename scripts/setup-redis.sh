#!/usr/bin/env bash
# Installs Debian's redis-server for the reference tests. They start their own, on a free loopback port.
set -euo pipefail

if ! command -v redis-server >/dev/null; then
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here: install Redis 6.2 or later, so that redis-server is on the PATH." >&2
    exit 1
  fi
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends redis-server
fi
redis-server --version
