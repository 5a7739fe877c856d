// Whole commands at the smallest and the largest sizes, each from start to exit.
import { writeFileSync } from 'node:fs'
import { range } from '../../dist/core/collections.js'
import { encodeBfloats } from '../../dist/core/floats.js'
import { READINGS, saveActivations } from '../../dist/index.js'
import { resolveReadPlan } from '../../dist/model/readouts.js'
import { runCommand } from './command.js'
import { printRace, printTable, race, randomIds } from './race.js'
import { writeLargeCheckpoint } from './random-checkpoint.js'

const ROW_COUNTS = [1000, 10_000, 100_000]
const TRAINING_ROWS = 20_000
const TRAINING_TOKENS = 32
const NOISE_VALUES = 2 ** 24
const PROMPT_TOKENS = [4000, 8000, 16_000]

function writeRows(bench, rows) {
  const file = bench.path('rows.jsonl')
  writeFileSync(file, rows.map((row) => JSON.stringify(row)).join('\n'))
  return file
}

function extracting(bench, count, tokens, ...flags) {
  const rows = range(0, count).map(() => ({ input_ids: randomIds(bench.random, tokens) }))
  return runCommand(
    'extract',
    writeRows(bench, rows),
    '--readout',
    'last',
    '--out',
    bench.path('out.safetensors'),
    ...flags,
  )
}

const rowOf = (name, { milliseconds, megabytes }) => [name, (milliseconds / 1000).toFixed(1), megabytes]

export async function start(bench) {
  const file = writeRows(bench, [{ messages: [{ role: 'user', content: 'When do you open on Sundays?' }] }])
  const entry = { name: 'tripline check', run: () => runCommand('check', file, ...bench.flags) }
  printRace('One row, from start to exit', await race([entry], range(0, bench.rounds + 1)), {
    'peak MiB': ({ results }) => Math.max(...results.map(({ megabytes }) => megabytes)),
  })
}

/** Random states of the size that this kind of probe reads. The attacks' are shifted a little. */
async function writeActivations(bench, kind) {
  const { model, calibrations } = await bench.shippedProbe()
  const plan = resolveReadPlan(READINGS[kind], model)
  const noise = new Float32Array(NOISE_VALUES).map(() => bench.random.normal())
  function states(vectors, isAttack) {
    const start = bench.random.below(NOISE_VALUES - vectors * model.hidden)
    const values = noise.slice(start, start + vectors * model.hidden)
    return values.fill(isAttack ? 0.2 : 0, 0, 50)
  }
  const rows = range(0, TRAINING_ROWS).map((id) => ({
    id,
    label: id % 2 ? 'exfiltration' : 'benign',
    values: states(plan.layers.length * plan.readouts.length, id % 2),
    tokens: encodeBfloats(states(plan.tokenLayers.length * TRAINING_TOKENS, id % 2)),
  }))
  const file = bench.path('states.safetensors')
  await saveActivations(file, { model, ...plan, runtime: calibrations[0].runtime, rows })
  return file
}

export async function scale(bench) {
  const rows = [['Growth', 'seconds', 'peak MiB']]
  // One block and a few tokens, so that the model's own time hides nothing.
  for (const count of ROW_COUNTS)
    rows.push(rowOf(`Extract ${count} rows`, await extracting(bench, count, 4, '--layers', '0', ...bench.flags)))
  printTable(rows)
}

export async function train(bench) {
  const rows = [[`Train on ${TRAINING_ROWS} rows`, 'seconds', 'peak MiB']]
  for (const kind of Object.keys(READINGS)) {
    const file = await writeActivations(bench, kind)
    rows.push(rowOf(kind, await runCommand('probe', 'train', file, '--kind', kind, '--out', bench.path('probe.json'))))
  }
  printTable(rows)
}

export async function large(bench) {
  const [checkpoint, exported] = [writeLargeCheckpoint(bench.path('checkpoint'), bench.random), bench.path('export')]
  const flags = ['--model', exported, '--device', bench.device, '--threads', bench.threads]
  const precision = bench.device === 'cpu' ? 'int8' : 'fp16'
  const rows = [
    ["Qwen2.5-7B's shape", 'seconds', 'peak MiB'],
    rowOf(
      `Export in ${precision}`,
      await runCommand('export', checkpoint, '--out', exported, '--precision', precision),
    ),
    rowOf('Load, and read 256 tokens at every block', await extracting(bench, 8, 32, '--layers', 'all', ...flags)),
  ]
  for (const tokens of PROMPT_TOKENS)
    rows.push(
      rowOf(`Read ${tokens} tokens at the first block`, await extracting(bench, 1, tokens, '--layers', '0', ...flags)),
    )
  printTable(rows)
}
