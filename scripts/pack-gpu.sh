#!/usr/bin/env bash
# Packs what the GPU tests and the benchmark need on a Linux x64 host with no Node, no Python and no network.
#   npm run pack:gpu -- FOLDER [PART_SIZE] [MODEL]
set -euo pipefail
out="$(realpath -m "${1:?name a folder for the parts}")"
part_size="${2:-1G}"
model="${3:-HuggingFaceTB/SmolLM2-1.7B-Instruct}"
cd "$(dirname "$0")/.."
split -b "$part_size" /dev/null
[ -z "$(ls -A "$out" 2>/dev/null)" ] || { echo "$out is not empty" >&2; exit 2; }

home="${TRIPLINE_REFERENCE:-${XDG_CACHE_HOME:-$HOME/.cache}/tripline-reference}"
python="$home/venv/bin/python"
[ -x "$python" ] || bash scripts/setup-reference.sh
bash scripts/setup-kernels.sh
path_of() { "$python" -c "import sysconfig; print(sysconfig.get_path('$1'))"; }
stdlib="$(path_of stdlib)"
version="$(node -p "require('./package.json').dependencies['onnxruntime-node']")"
provider="$(dirname "$(find "$home/cuda-$version" -name libonnxruntime_providers_cuda.so)")"

draft="$(mktemp -d)"
trap 'rm -rf "$draft"' EXIT
mkdir -p "$draft"/{bin,lib,python/bin,reference/venv/bin} "$out"
echo "$model" >"$draft/model"
cp -L "$(node -p process.execPath)" "$draft/bin/node"
cp -L "$python" "$draft/python/bin/python"
cat >"$draft/reference/venv/bin/python" <<'SCRIPT'
#!/usr/bin/env bash
root="${0%/reference/*}"
PYTHONHOME="$root/python" PYTHONPATH="$root/site-packages" exec "$root/python/bin/python" -s "$@"
SCRIPT
chmod +x "$draft/reference/venv/bin/python"
# The C library and its loader must be the host's own.
ldd "$draft/bin/node" "$python" "$stdlib"/lib-dynload/*.so | awk '$3 ~ /^\// { print $3 }' | sort -u |
  grep -vE '/lib(c|m|dl|rt|pthread|util|resolv)\.so' | xargs cp -L -t "$draft/lib"
# PyTorch brings every other library of CUDA that the provider links.
"$python" -m pip install --quiet --no-deps --target "$draft/site-packages" 'nvidia-curand==10.4.*'

# The tests run the default model, and the benchmark the one that is named.
models="$(node --input-type=module -e "
  import { downloadSnapshot } from './dist/model/hub/snapshot.js'
  import { DEFAULT_MODEL, recipeFor } from './dist/model/recipes.js'
  for (const model of new Set([DEFAULT_MODEL, process.argv[1]]))
    console.log((await downloadSnapshot(model, recipeFor(model)?.revision ?? 'main')).folder)" "$model")"

# add PLACE FOLDER FILE...: an archive of the folder's files, which unpack into PLACE.
add() { tar -c --transform "s,^,$1/,S" -C "$2" "${@:3}"; }
{
  add . "$draft" .
  git ls-files -z | add tripline . --null -T - dist
  add tripline/node_modules node_modules/ .
  add tripline/node_modules/onnxruntime-node/bin/napi-v6/linux/x64 "$provider" libonnxruntime_providers_{cuda,shared}.so
  add "python/lib/$(basename "$stdlib")" "$stdlib" --exclude site-packages .
  add site-packages "$(path_of purelib)" .
  while read -r snapshot; do
    repository="${snapshot%/snapshots/*}"
    add "huggingface/hub/$(basename "$repository")" "$repository" .
  done <<<"$models"
} | split -b "$part_size" -d -a 4 - "$out/part-"
cp scripts/run-gpu.sh "$out/run.sh"
cd "$out"
sha256sum part-* >SHA256SUMS
echo "Copy $out ($(du -sh . | cut -f1), $(wc -l <SHA256SUMS) parts) to the host, and there run: bash run.sh"
