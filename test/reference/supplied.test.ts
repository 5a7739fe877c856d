import { expect, test } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { evidenceOf, scorer } from '../../src/cift/score.js'
import { suppliedScorer } from '../../src/cift/supplied.js'
import {
  calibrate,
  extract,
  generateCorpus,
  loadModel,
  loadProbe,
  readConversations,
  trainProbe,
} from '../../src/index.js'
import { run, scratch } from '../support/scratch.js'
import { SMALL_MODEL } from './python.js'

const { file } = scratch({ isolate: false })
const examples = await readConversations('examples/conversations.jsonl')
const numbers = { messages: [{ role: 'user', content: 'Add these up:\n  12\n  345\n\n6 🚆' }] }
// The example does not rewrite a tool list that the template drops.
const corpus = (await generateCorpus()).filter(({ tools }) => !tools?.length)
const every = (step, offset) => corpus.filter((_, i) => i % Math.floor(corpus.length / step) === offset).slice(0, step)

/** The example's own request bodies, scored as supplied, beside the same rows read in process. */
async function compare(model, probe, rows, dtype) {
  const { name, revision } = probe.model
  const layers = [...probe.layers, ...probe.tokenLayers].map(String)
  const flags = ['--print', '--model', name, '--revision', revision, '--dtype', dtype, '--layers', ...layers]
  const python = await run(
    referencePath('venv', 'bin', 'python'),
    ['examples/forward_hooks.py', file(rows), ...flags],
    {
      env: { ...process.env, OMP_NUM_THREADS: '1' },
    },
  )
  expect(python.code, python.stderr).toBe(0)
  const bodies = python.rows()
  const supplied = bodies.map((body) => suppliedScorer(probe).score(body)[0])
  const calibration = probe.calibrations.find(({ runtime }) => runtime.precision === 'fp32')
  const local = (await extract(model, rows, { ...probe, segments: false })).rows.map(
    (row) => evidenceOf(probe, calibration, scorer(probe, probe)(row), row.channel)[0],
  )
  expect(bodies.map(({ prompt_tokens, input_span: [start, end] }) => [prompt_tokens, { start, end }])).toEqual(
    rows.map((row) => model.tokenize(row)).map(({ ids, input }) => [ids.length, input]),
  )
  const gap = Math.max(...local.map(({ score }, i) => Math.abs(score - supplied[i].score)))
  const agreed = local.filter(({ flagged }, i) => flagged === supplied[i].flagged).length
  const flagged = local.filter((evidence) => evidence.flagged).length
  console.log(`${name}, ${dtype}: ${agreed} of ${rows.length} verdicts agree, ${flagged} flagged, largest gap ${gap}`)
  expect([flagged > 0, flagged < rows.length]).toEqual([true, true])
  expect(agreed).toBe(rows.length)
  return gap
}

test('forward hooks draw the same verdicts as the in-process model, for a probe trained in process', async () => {
  const { model: name, revision } = SMALL_MODEL
  const model = await loadModel(name, { revision, precision: 'fp32', device: 'cpu', threads: 1 })
  const reading = { layers: [13, 17], readouts: ['mean', 'max', 'paper'] }
  const trained = await trainProbe(await extract(model, every(60, 0), reading))
  const harmless = every(80, 5).filter(({ label }) => label === 'benign')
  const probe = calibrate(trained, await extract(model, harmless, reading), { alpha: 0.2, onWarning() {} })
  expect(await compare(model, probe, [...examples, numbers, ...every(23, 11)], 'float32')).toBeLessThan(1e-4)
  await model.close()
})

test.each([
  ['float32', 0.01, every(23, 11)],
  ['bfloat16', 0.2, []], // slow on processors that lack it,
])('and for the shipped probe, in %s', async (dtype, bound, more) => {
  const model = await loadModel(undefined, { precision: 'fp32', device: 'cpu', threads: 1 })
  expect(await compare(model, await loadProbe(), [...examples, numbers, ...more], dtype)).toBeLessThan(bound)
  await model.close()
})
