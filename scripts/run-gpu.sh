#!/usr/bin/env bash
# Unpacks the parts beside it, runs the GPU tests and the benchmark, and writes results/. It needs no network.
#   bash run.sh [DEVICE] [FLAGS OF THE BENCHMARK]
set -euo pipefail
cd "$(dirname "$0")"
device="${1:-cuda}"
root="$PWD/unpacked"
results="$PWD/results"

if [ ! -d "$root" ]; then
  sha256sum --check --quiet SHA256SUMS
  mkdir -p "$root.part"
  cat part-* | tar -x --ignore-zeros --no-same-owner -C "$root.part"
  mv "$root.part" "$root"
fi

nvidia="$root/site-packages/nvidia"
export PATH="$root/bin:$PATH" LD_LIBRARY_PATH="$root/lib:$nvidia/cu13/lib:$nvidia/cudnn/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export HF_HOME="$root/huggingface" HF_HUB_CACHE="$root/huggingface/hub" HF_HUB_OFFLINE=1 ORT_DISABLE_TELEMETRY=1 NO_COLOR=1
export TRIPLINE_CACHE="$root/exports" TRIPLINE_REFERENCE="$root/reference" TRIPLINE_TEST_DEVICE="$device"
mkdir -p "$results"
cd "$root/tripline"

failed=()
record() { "${@:2}" 2>&1 | tee "$results/$1.txt" || failed+=("$1"); }
record doctor node dist/cli.js doctor --device "$device"
if [ ${#failed[@]} = 0 ]; then
  [ "$device" != cuda ] || record machine nvidia-smi
  record tests node node_modules/vitest/vitest.mjs run --project gpu --reporter verbose test/gpu/cuda.test.ts
  record bench node --import tsx bench/speed/main.js --device "$device" --model "$(<"$root/model")" \
    --only cold,rows,decode --tokens 512 "${@:2}"
fi
echo "The results are in $results. Failed: ${failed[*]:-nothing}"
[ ${#failed[@]} = 0 ]
