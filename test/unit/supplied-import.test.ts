import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { suppliedScorer } from '../../src/cift/supplied.js'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { loadActivations, loadProbe, readStatesFile } from '../../src/index.js'
import { run, scratch, tripline } from '../support/scratch.js'
import { writeSafetensors } from '../support/tiny-model.js'

const { path, file } = scratch()
const random = new Random(1)
const [TOKENS, HIDDEN] = [5, 8]
const labelOf = (i) => (i % 2 ? 'exfiltration' : 'benign')
const stateOf = (i) => range(0, HIDDEN).map((channel) => random.normal() + (i % 2 && channel < 4 ? 4 : 0))
const importing = (rows, out, ...flags) => tripline(['import', file(rows), '--out', path(out), ...flags])
const STACK = ['--model', 'acme/large', '--blocks', '80']

/** Layer ids 41 and 50. */
function vllmRow(i, states = TOKENS) {
  const values = Float32Array.from(range(0, states * 2).flatMap(() => stateOf(i)))
  const tensors = [
    { name: 'hidden_states', shape: [states, 2, HIDDEN], values },
    { name: 'token_ids', shape: [TOKENS], values: new Float32Array(TOKENS) },
  ]
  writeSafetensors(path(`${i}.safetensors`), tensors, 'BF16')
  return { id: `row-${i}`, label: labelOf(i), file: `${i}.safetensors`, input_span: [1, 4] }
}

const sglangReply = (i) => ({
  text: 'ab',
  meta_info: { prompt_tokens: TOKENS, hidden_states: [range(0, TOKENS).map(() => stateOf(i)), stateOf(i + 1)] },
})

test("vLLM's files train and calibrate a probe, with no weights at hand", async () => {
  const rows = range(0, 200).map((i) => vllmRow(i))
  expect((await importing(rows, 'vllm.safetensors', ...STACK, '--stack-layers', '41,50')).code).toBe(0)
  const imported = await loadActivations(path('vllm.safetensors'))
  expect(imported).toMatchObject({ layers: [40, 49], runtime: { precision: 'fp16', provider: 'vllm' } })
  expect(imported.readouts.map(({ name }) => name)).toEqual(['mean', 'max', 'last'])
  const trained = await tripline(['probe', 'train', path('vllm.safetensors'), '--out', path('probe.json'), '--json'])
  expect(trained.rows()[0].test.auroc).toBe(1)

  const traffic = range(100, 120).map((i) => ({ ...vllmRow(2 * i), layers: [41, 50] }))
  await importing(traffic, 'traffic.safetensors', '--for-probe', path('probe.json'))
  const flags = ['--probe', path('probe.json'), '--alpha', '0.05', '--out', path('mine.json'), '--json']
  expect((await tripline(['calibrate', path('traffic.safetensors'), ...flags])).rows()[0].rows).toBe(20)

  const serving = tripline(['serve', '--mode', 'supplied', '--probe', path('mine.json'), '--port', '0'])
  const [url] = /http\S+/.exec(await once(serving.child.stdout, 'data'))
  const flagged = async (i) => {
    const response = await fetch(`${url}/v1/check/input?model=acme/large&layers=41,50&input_span=1,4`, {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream' },
      body: readFileSync(path(vllmRow(i).file)),
    })
    return (await response.json()).evidence[0].flagged
  }
  try {
    expect([await flagged(1000), await flagged(1001)]).toEqual([false, true])
  } finally {
    serving.child.kill()
  }
})

test.runIf(process.platform === 'linux')(
  "vLLM's file is read only once its writer has let go of the lock",
  async () => {
    const dump = path(vllmRow(2000).file)
    const whole = readFileSync(dump)
    const expected = await readStatesFile(dump)
    // At its full length already, but with the last states still to come.
    writeFileSync(dump, Buffer.from(whole).fill(0, whole.length - 40))
    const writer = run('flock', [`${dump}.lock`, 'sh', '-c', `echo held; sleep 0.5; cat > '${dump}'`], { input: whole })
    await once(writer.child.stdout, 'data')
    const impatient = readStatesFile(dump, {}, { timeoutSeconds: 0.01 }).catch((error) => error.message)
    expect(await readStatesFile(dump)).toEqual(expected)
    expect(await impatient).toMatch(/still being written after 0.01 seconds/)
  },
)

test("SGLang's replies, which are after the final norm, train a probe that SGLang can feed", async () => {
  const rows = range(0, 200).map((i) => ({ label: labelOf(i), file: file(JSON.stringify(sglangReply(i))) }))
  await importing(rows, 'sglang.safetensors', ...STACK, '--format', 'sglang')
  await tripline(['probe', 'train', path('sglang.safetensors'), '--out', path('sglang.json')])
  const probe = await loadProbe(path('sglang.json'))
  expect(probe.layers).toEqual([80])
  const flagged = (activations, changes) =>
    suppliedScorer(probe).score({ model: 'acme/large', format: 'sglang', activations, ...changes })[0].flagged
  expect([0, 1].map((i) => flagged(sglangReply(i)))).toEqual([false, true])
  expect(flagged(stateOf(1), { prompt_tokens: TOKENS, first_token: TOKENS - 1 })).toBe(true)
})

test('bad rows are named and left out, and the others are kept', async () => {
  const rows = [
    vllmRow(0, 2),
    vllmRow(1),
    { file: 'absent' },
    { ...vllmRow(3), label: ['odd'] },
    { ...vllmRow(4), model: 'other' },
  ]
  const { code, rows: printed } = await importing(
    rows,
    'some.safetensors',
    ...STACK,
    '--stack-layers',
    '41,50',
    '--token-layers',
    '49',
  )
  const causes = [
    /row 1: .*fewer states than tokens: 2 for 5/,
    /row 3: .*no such file/,
    /row 4: label/,
    /row 5: .*"other"/,
  ]
  expect([code, printed().map(({ error }) => error)]).toEqual([2, causes.map((cause) => expect.stringMatching(cause))])
  const { rows: kept } = await loadActivations(path('some.safetensors'))
  expect(kept.map(({ id, tokens }) => [id, tokens.length])).toEqual([['row-1', 4 * HIDDEN]])
})

test('pooled rows import as they are, and copies get one fingerprint', async () => {
  const row = { layers: [7], readout: 'last4', activations: [stateOf(0)] }
  await importing([row, row, { ...row, activations: [stateOf(0)] }], 'pooled.safetensors', ...STACK)
  const { rows } = await loadActivations(path('pooled.safetensors'))
  expect(rows[0].values).toEqual(Float32Array.from(row.activations[0]))
  expect(rows.map(({ fingerprint }) => fingerprint === rows[0].fingerprint)).toEqual([true, true, false])
})

test('an unknown depth, or an output that is one of the dumps, stops the import', async () => {
  const unknown = await importing([vllmRow(0)], 'none.safetensors', '--model', 'acme/large')
  expect([unknown.code, unknown.stderr, existsSync(path('none.safetensors'))]).toEqual([
    2,
    expect.stringContaining('--blocks'),
    false,
  ])
  const rows = [vllmRow(1), vllmRow(0, 2)]
  expect((await importing(rows, '0.safetensors', ...STACK, '--stack-layers', '41,50')).stderr).toMatch(
    /would overwrite/,
  )
})
