// Prints the last state of a prompt that WebGPU runs in two passes, between which the host's copy of the cache is zeroed.
import { readManifest } from '../../dist/model/export/manifest.js'
import { KvCache } from '../../dist/model/runtime/kv-cache.js'
import { Stages } from '../../dist/model/runtime/stages.js'

const [folder, ids] = [process.argv[2], JSON.parse(process.argv[3])]
const manifest = await readManifest(folder)
const { layers, kvHeads, headSize } = manifest.architecture
const stages = new Stages({ provider: 'webgpu', threads: 1, folder, manifest })
const cache = new KvCache(kvHeads * headSize)
await stages.run({ ids: ids.slice(0, -1), depth: layers, points: [], positions: [0] }, cache)
for (let plane = 0; plane < 2 * layers; plane++) cache.rows(plane).fill(0)
const [state] = await stages.decode(ids.at(-1), cache, [{ site: 'block', layer: layers - 1 }])
// As the worker ends: the provider's own teardown is not needed.
process.stdout.write(JSON.stringify([...state]), () => process.kill(process.pid, 'SIGKILL'))
