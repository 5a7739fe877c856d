// Runs on the stand-in driver, which prints each copy over the bus. A line that starts with # names those after it.
import { writeSync } from 'node:fs'
import { range } from '../../dist/core/collections.js'
import { readManifest } from '../../dist/model/export/manifest.js'
import { Stages, VARIANTS } from '../../dist/model/runtime/stages.js'

const [TOKENS, STEPS] = [1024, 8]
const [SEGMENTS, LENGTH, DEPTH] = [16, 300, 8]
const folder = process.argv[2]
const manifest = await readManifest(folder)
const { layers, hidden } = manifest.architecture
const mark = (name) => writeSync(1, `# ${name}\n`)

for (const [name, cacheType, steps] of [
  ['float32, one step', 'float32', 1],
  ['float16, one step', 'float16', 1],
  ['float16, ahead', 'float16', STEPS],
]) {
  mark('loading')
  const settings = { provider: 'cuda', threads: 1, folder, manifest }
  const stages = new Stages(settings, undefined, { ...VARIANTS.cuda, cacheType })
  if (steps > 1) stages.useDecodingAhead()
  await stages.prepare(layers)
  await stages.logits(new Float32Array(hidden))
  const cache = stages.newCache()
  for (const plane of range(0, 2 * layers)) cache.append(plane, new Float32Array(TOKENS * cache.width))
  cache.length = TOKENS
  mark(`${name}/${steps}`)
  if (steps > 1) await stages.decodeAhead({ token: 0, draws: Array(steps).fill(0), sampling: {} }, cache)
  else await stages.logits((await stages.decode(0, cache, [{ site: 'block', layer: layers - 1 }]))[0])
}

mark('loading')
const stages = new Stages({ provider: 'cuda', threads: 1, folder, manifest })
await stages.prepare(DEPTH)
const sequences = range(0, SEGMENTS).map((index) => ({ start: index * LENGTH, end: (index + 1) * LENGTH, seen: [] }))
const points = [{ site: 'block', layer: DEPTH - 1 }]
const pack = { ids: Array(SEGMENTS * LENGTH).fill(0), depth: DEPTH, points, positions: [0], sequences, isFinal: true }
mark('a batch of segments/1')
await stages.run(pack, stages.newCache())
