#!/usr/bin/env bash
# Installs Mesa's software Vulkan driver, on which the reference tests run WebGPU with no GPU. Debian 12's is too old.
set -euo pipefail

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
[ -d "$home/lavapipe/share/vulkan" ] ||
  micromamba create --quiet --yes --prefix "$home/lavapipe" --channel conda-forge mesa-lavapipe libvulkan-loader
echo "Lavapipe is in $home"
