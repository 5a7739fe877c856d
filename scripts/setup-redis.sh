#!/usr/bin/env bash
# Installs Debian's redis-server for the reference tests. They start their own, on a free loopback port.
set -euo pipefail

command -v redis-server >/dev/null || bash "$(dirname "$0")/apt-install.sh" redis-server
redis-server --version
