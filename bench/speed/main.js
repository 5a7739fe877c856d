// `npm run bench`: Tripline beside its peers, on the same model, prompts, layers and threads. docs/results/speed.md has the method.
import { mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { loadProbe, shippedProbePath } from '../../dist/cift/shipped.js'
import { onProgress } from '../../dist/cli/terminal.js'
import { Random } from '../../dist/core/random.js'
import { loadModel } from '../../dist/index.js'
import { DEFAULT_MODEL } from '../../dist/model/recipes.js'
import { agent } from './agent.js'
import { agreement } from './agreement.js'
import { decode } from './decode.js'
import { firstToken } from './first-token.js'
import { fitting } from './fitting.js'
import { growth } from './growth.js'
import { cold, long } from './prefill.js'
import { reading } from './reading.js'
import { release } from './release.js'
import { rows } from './rows.js'
import { runs } from './runs.js'
import { large, scale, start, train } from './scale.js'
import { caching, patching } from './sites.js'

const USUAL = { agent, cold, rows, decode, 'first-token': firstToken, start }
const PARTS = {
  ...USUAL,
  caching,
  patching,
  release,
  reading,
  runs,
  long,
  agreement,
  growth,
  scale,
  train,
  fitting,
  large,
}

const text = (usual) => ({ type: 'string', default: usual && String(usual) })
const { values: given } = parseArgs({
  options: {
    only: text(Object.keys(USUAL)),
    model: text(DEFAULT_MODEL),
    device: text('cpu'),
    threads: text(availableParallelism()),
    rounds: text(9),
    tokens: text(256),
    data: text(),
    checkout: text(),
  },
})
const { model, device, data, checkout } = given
const [threads, rounds, tokens] = [given.threads, given.rounds, given.tokens].map(Number)
const names = given.only.split(',')
if (!names.every((name) => PARTS[name])) throw new Error(`--only takes some of ${Object.keys(PARTS)}`)

/** Each part has its own models, peers and files, which go when it ends. */
async function run(part) {
  const folder = mkdtempSync(join(tmpdir(), 'tripline-bench-'))
  const open = []
  let files = 0
  const keep = (resource) => open[open.push(resource) - 1]
  try {
    await part({
      ...{ model, device, data, checkout, threads, rounds, tokens, keep },
      shippedProbe: () => loadProbe(shippedProbePath(model)),
      random: new Random(0),
      flags: ['--model', model, '--device', device, '--threads', threads],
      path: (name) => join(folder, `${files++}-${name}`),
      load: async (options) => keep(await loadModel(model, { device, threads, onProgress, ...options })),
    })
  } finally {
    await Promise.all(open.map((resource) => resource.close()))
    rmSync(folder, { recursive: true })
  }
}

console.log(`${model} on ${device}; ${threads} threads of ${cpus()[0].model}; Node ${process.versions.node}\n`)
for (const name of names) await run(PARTS[name])
