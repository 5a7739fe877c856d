import fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import { layerContributions, layerContributionsAsync } from '../../src/cift/contributions.js'
import { asyncScorer, scorer } from '../../src/cift/score.js'
import { range } from '../../src/core/collections.js'
import { bytesOf, encodeBfloats, encodeHalves } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import { encodeSafetensorsHeader } from '../../src/core/safetensors.js'
import {
  calibrate,
  extract,
  fromSafetensors,
  loadModel,
  suppliedScorer,
  TriplineError,
  trainProbe,
} from '../../src/index.js'
import { run, scratch } from '../support/scratch.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const HIDDEN = 64
const local = await loadModel(writeTinyModel(path()).folder, { precision: 'fp32', device: 'cpu', threads: 1 })
afterAll(() => local.close())
const model = local.identity.name

const everything = {
  layers: 'all',
  readouts: ['paper', 'last', 'last4', 'mean', 'max', 'question'],
  tokenLayers: 'all',
}
const [training, harmless] = [
  await extract(local, labelledRows(15), everything),
  await extract(local, labelledRows(19, 1), everything),
]
const calibrated = (probe) => calibrate(probe, harmless, { alpha: 0.05, onWarning() {} })
const linear = async (layers, readouts) => calibrated(await trainProbe(training, { layers, readouts }))
const random = new Random(1)
const noise = (length) => Float32Array.from({ length }, random.normal, random)

const last = await linear([1, 2], ['last'])
const pooled = await linear([2, 1], ['paper', 'last4', 'mean', 'max'])
const withHead = (plan, head) => calibrated({ ...last, ...plan, calibrations: [], heads: [{ name: 'h', ...head }] })
const attention = withHead(
  { layers: [], readouts: [], tokenLayers: [1, 2] },
  { kind: 'attention', tokenLayers: [1, 2], bias: 0.5, queries: noise(6 * HIDDEN), weights: noise(6 * HIDDEN) },
)

const [, row] = labelledRows(1, 2)
const { ids, input } = local.tokenize(row)
const vectors = (values) =>
  range(0, values.length / HIDDEN).map((i) => Array.from(values.subarray(i * HIDDEN, (i + 1) * HIDDEN)))
const lastOf = async (input_ids) =>
  vectors((await local.read({ input_ids }, { layers: 'all', readouts: ['last'] })).values)
/** [tokens, layers, hidden], with two decoded tokens after the prompt. */
const byToken = await Promise.all(range(1, ids.length + 3).map((end) => lastOf([...ids, 1, 2].slice(0, end))))
const byLayer = (layers) => layers.map((layer) => byToken.map((token) => token[layer]))
const inProcess = async (probe) => scorer(probe, probe)(await local.read(row, probe))[0]

const prompt = { model, prompt_tokens: ids.length, input_span: [input.start, input.end] }
const contract = { model, layers: [1, 2], readout: 'last', activations: byToken[ids.length - 1].slice(1, 3) }
const hooks = { ...prompt, format: 'hooks', layers: [1, 2], activations: byLayer([1, 2]) }
const floats = (lists) => Float32Array.from(lists.flat(3))

/** A zstd frame of stored blocks, with a window of 2^(10 + exponent) bytes. */
function zstd(bytes, exponent = 7) {
  const blocks = range(0, Math.ceil(bytes.length / 1000)).flatMap((i, _, all) => {
    const [block, header] = [bytes.subarray(i * 1000, (i + 1) * 1000), Buffer.alloc(3)]
    header.writeUIntLE(block.length * 8 + Number(i === all.length - 1), 0, 3)
    return [header, block]
  })
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, exponent << 3]), ...blocks])
}
const bfloats = bytesOf(encodeBfloats(floats(hooks.activations)))
const lens = (frame, changes) => ({
  ...hooks,
  format: 'vllm-lens',
  layers: [2, 1],
  activations: {
    residual_stream: {
      data: frame.toString('base64'),
      dtype: 'int16',
      original_dtype: 'torch.bfloat16',
      shape: [2, byToken.length, HIDDEN],
      compression: 'zstd',
      ...changes,
    },
  },
})

function vllmFile(states = ids.length, metadata = {}) {
  const tensors = [
    { name: 'token_ids', dtype: 'F32', shape: [ids.length] },
    { name: 'hidden_states', dtype: 'F16', shape: [states, 2, HIDDEN] },
  ]
  const halves = encodeHalves(floats(byToken.slice(0, states).map((token) => token.slice(1, 3))))
  return Buffer.concat([encodeSafetensorsHeader(tensors, metadata), bytesOf(floats(ids)), bytesOf(halves)])
}
const vllm = { model, layers: '3,2', input_span: `[${prompt.input_span}]` }

describe('pooled activations', () => {
  const { score } = suppliedScorer(last)

  test('score as in process, with layers in any order or with more of them', async () => {
    const [evidence] = score(contract)
    expect(evidence).toMatchObject({
      detector: 'cift',
      flagged: true,
      threshold: last.calibrations[0].heads[0].threshold,
    })
    expect(evidence.score).toBeCloseTo(await inProcess(last), 4)
    const layers = [3, 2, 0, 1]
    expect(score({ ...contract, layers, activations: layers.map((layer) => byToken[ids.length - 1][layer]) })).toEqual([
      evidence,
    ])
    expect(score({ ...contract, model: last.model.checkpoint, channel: null })).toEqual([evidence])
  })

  test('come with an entry for each of several readouts, a question included', async () => {
    const probe = await linear([0, 3], ['mean', 'question'])
    const readout = ['question', 'max', 'mean']
    const read = vectors((await local.read(row, { layers: [0, 3], readouts: readout })).values)
    const activations = readout.map((_, i) => read.slice(2 * i, 2 * i + 2))
    const supplied = suppliedScorer(probe)
    expect(supplied.score({ model, layers: [0, 3], readout, activations })[0].score).toBeCloseTo(
      await inProcess(probe),
      4,
    )
    for (const body of [hooks, contract]) expect(() => supplied.score(body)).toThrow(/question.*tripline probe train/)
  })

  const [first, second] = contract.activations
  test.each([
    [{ model: 'other' }, 'mismatch', new RegExp(`${model}.*"other"`)],
    [{ layers: [1, 3] }, 'mismatch', /layers 1,2 are needed.*hold layers 1,3/],
    [{ layers: [1, -1] }, 'mismatch', /no layer -1/],
    [{ readout: 'mean' }, 'mismatch', /readouts last are needed.*hold mean/],
    [{ activations: [first] }, 'mismatch', /shape \[2, 64\], but they are \[1, 64\]/],
    [{ activations: [] }, 'mismatch', /shape \[2, 64\], but they are \[0\]/],
    [{ activations: [first.slice(1), second.slice(1)] }, 'mismatch', /is 64.*is 63/],
    [{ activations: [first, second.slice(1)] }, 'mismatch', /ragged.*64.*63/],
    ...[null, Number.NaN, 'NaN', 1e39].map((bad) => [
      { activations: [first, second.with(3, bad)] },
      'bad-activations',
      /NaN or infinity at layer 2/,
    ]),
    [{ activations: [first.map(() => 0), second] }, 'bad-activations', /all zero at layer 1/],
    [{ activations: [first, second.with(3, '1')] }, 'bad-input', /lists of numbers/],
    [{ activations: undefined }, 'bad-input', /activations/],
    [{ layers: [1, 2, 1] }, 'bad-input', /only once/],
    [{ readout: undefined }, 'bad-input', /readout: missing/],
    [{ precision: 'int4' }, 'mismatch', /threshold for fp32.*are int4.*tripline calibrate/],
  ])('fault %# is refused', (changes, code, cause) => {
    expect(() => score({ ...contract, ...changes })).toThrow(
      expect.objectContaining({ code, message: expect.stringMatching(cause) }),
    )
  })

  test('cannot feed a probe that reads tokens, and the refusal says what can', () => {
    expect(() => suppliedScorer(attention).score(contract)).toThrow(
      /every token.*1,2.*tripline probe train .* --readout last/,
    )
  })
})

describe.each([
  ['pooling', pooled],
  ['attention', attention],
])('every token feeds a probe with %s', (_, probe) => {
  const embedding = byToken.map(() => Array(HIDDEN).fill(1))
  test.each([
    ['hooks', hooks, 2],
    [
      'hooks, from the input on',
      { ...hooks, first_token: input.start, activations: hooks.activations.map((layer) => layer.slice(input.start)) },
      2,
    ],
    [
      'transformers',
      { ...prompt, format: 'transformers', activations: [embedding, ...byLayer([0, 1, 2, 0])].map((layer) => [layer]) },
      2,
    ],
    ['vllm', { ...prompt, format: 'vllm', layers: [4, 1, 2, 3], activations: byToken }, 2],
    ["vllm's file", fromSafetensors(vllmFile(), vllm), 1],
    ['a file with its own metadata', fromSafetensors(vllmFile(undefined, { ...vllm, format: 'pt' })), 1],
    ['vllm-lens', lens(zstd(bfloats)), 1],
    [
      "vllm-lens's whole reply",
      {
        ...lens(zstd(bfloats)),
        prompt_tokens: null,
        activations: { activations: lens(zstd(bfloats)).activations, usage: prompt },
      },
      1,
    ],
  ])('from %s', async (_, body, digits) => {
    const supplied = suppliedScorer(probe)
    expect(supplied.score(body)[0].score).toBeCloseTo(await inProcess(probe), digits)
    expect(await supplied.scoreAsync(body)).toEqual(supplied.score(body))
  })
})

describe('a dump', () => {
  const { score } = suppliedScorer(pooled)
  const edited = (edit) => ({ ...hooks, activations: hooks.activations.map(edit) })
  // One block of 98,047 sequences that each copy 131,074 bytes.
  const endless = Buffer.from([
    0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0x65, 0, 0, 0, 0xff, 0xff, 0xff, 0x54, 0, 0, 52, 0xff, 0xff, 0xff, 0xff,
  ])

  test.each([
    [edited((layer) => layer.slice(0, 9)), `fewer states than tokens: 9 for ${ids.length}`],
    [fromSafetensors(vllmFile(9), vllm), `fewer states than tokens: 9 for ${ids.length}`],
    [{ ...hooks, first_token: input.start + 1 }, `needed from token ${input.start} on`],
    [
      edited((layer) => layer.with(input.start + 1, Array(HIDDEN).fill(0))),
      `all zero at layer 2, token ${input.start + 1}`,
    ],
    [{ ...hooks, prompt_tokens: undefined }, 'prompt_tokens'],
    [{ ...hooks, input_span: undefined }, 'input_span'],
    [{ ...hooks, input_span: [3, 999] }, 'no span of a prompt'],
    [{ ...hooks, format: 'vllm' }, `2 layers are expected.*hold ${byToken.length}`],
    [fromSafetensors(vllmFile(), { ...vllm, layers: [1, 2] }), 'layers 2,1 are needed.*hold layers 0,1'],
    [edited((layer) => [layer, layer]), "one prompt's activations"],
    [lens(zstd(bfloats), { original_dtype: null }), 'dtype'],
    [lens(zstd(bfloats), { shape: [4, 2 ** 20, HIDDEN + 1] }), 'more than 500 MiB'],
    [lens(zstd(bfloats), { shape: [2, 1, HIDDEN] }), 'inflates to more than the 256 bytes'],
    [lens(zstd(bfloats.subarray(2))), 'but its shape takes'],
    [lens(zstd(bfloats).subarray(0, 2000)), 'ends early'],
    [lens(zstd(bfloats, 20)), 'window of more than 8 MiB'],
    [lens(Buffer.concat([zstd(bfloats), zstd(bfloats, 20)])), 'goes on after its frame'],
    [lens(endless), 'zstd data'],
  ])('with fault %# is refused', (body, cause) => expect(() => score(body)).toThrow(new RegExp(cause)))

  test("taken after the final norm never passes for the last block's output", async () => {
    const supplied = suppliedScorer(await linear([3], ['last']))
    const [states] = byLayer([3])
    for (const body of [
      { format: 'transformers', layers: [4], activations: [states] },
      { format: 'sglang', activations: [states] },
    ])
      expect(() => supplied.score({ ...prompt, ...body })).toThrow(/after the final norm is not block 3's output/)
    expect(
      supplied.score({ ...prompt, format: 'vllm', layers: [4], activations: states.map((state) => [state]) }),
    ).toHaveLength(1)
  })

  test('that is damaged anywhere is scored or refused by name', () => {
    const outcome = (use) => {
      try {
        expect(use()[0].score).toSatisfy(Number.isFinite)
      } catch (error) {
        if (!(error instanceof TriplineError)) throw error
      }
    }
    const field = fc.constantFrom(...Object.keys(hooks), 'readout', 'first_token', 'token_ids', 'precision')
    const value = fc.oneof(
      fc.jsonValue(),
      fc.nat(70),
      fc.array(fc.nat(70)),
      fc.constantFrom([[]], [[[]]], [[[[]]]], 'sglang'),
    )
    const damage = fc.tuple(fc.nat(200), fc.nat(255))
    fc.assert(
      fc.property(field, value, damage, (name, bad, [at, byte]) => {
        for (const body of [hooks, contract]) outcome(() => score({ ...body, [name]: bad }))
        outcome(() => score(bad))
        outcome(() => score(fromSafetensors(vllmFile().fill(byte, at, at + 1), vllm)))
        outcome(() => score(lens(zstd(bfloats).fill(byte, at % 12, (at % 12) + 1))))
      }),
      { seed: 1, numRuns: 300 },
    )
  })
})

test('the threshold is the one for the precision and the channel', () => {
  const [base] = last.calibrations
  const heads = (threshold) => [{ threshold, scores: [0] }]
  const at = (precision, threshold, provider = 'cpu') => ({
    ...base,
    runtime: { ...base.runtime, precision, provider },
    heads: heads(threshold),
  })
  const thresholdOf = (calibrations, changes, options) =>
    suppliedScorer({ ...last, calibrations }, options).score({ ...contract, ...changes })[0].threshold
  const all = [at('int8', 8), at('fp32', 32), at('fp16', 16)]
  expect(
    [undefined, 'int8', 'torch.bfloat16', 'FP16', 'float32'].map((precision) => thresholdOf(all, { precision })),
  ).toEqual([32, 8, 16, 16, 32])
  expect(thresholdOf(all, {}, { precision: 'bf16' })).toBe(16)
  expect(thresholdOf([at('fp16', 1, 'vllm'), at('fp32', 32)])).toBe(1)
  expect(thresholdOf([at('fp32', 32)], { precision: 'bf16' })).toBe(32)
  expect(thresholdOf([at('int8', 8)])).toBe(8)
  expect(() => thresholdOf([at('int8', 8)], { precision: 'bf16' })).toThrow(/threshold for int8/)
  expect(() => thresholdOf([])).toThrow(/no precision/)
  expect(thresholdOf([{ ...base, channels: { tool: heads(7) } }], { channel: 'tool' })).toBe(7)
})

test('scoring loads no inference or training library', async () => {
  const script = `await import('./dist/cift/supplied.js')
    console.log(Object.keys((await import('node:module')).default._cache).filter((name) => /onnx|tensorflow/.test(name)))`
  expect((await run(process.execPath, ['--input-type=module', '-e', script])).stdout).toBe('[]\n')
})

test('scoring in slices gives the same score, lets the event loop turn, and can be aborted', async () => {
  const states = { values: new Float32Array(), tokens: encodeBfloats(noise(20_000 * 2 * HIDDEN)) }
  let hasTurned = false
  setImmediate(() => {
    hasTurned = true
  })
  expect([await asyncScorer(attention)(states), hasTurned]).toEqual([scorer(attention, attention)(states), true])
  const caller = new AbortController()
  setImmediate(() => caller.abort(new Error('left')))
  await expect(asyncScorer(attention)(states, caller.signal)).rejects.toThrow('left')
})

describe("layers' contributions", () => {
  const total = (parts) => parts.reduce((sum, { value }) => sum + value, 0)
  const withoutBaseline = { ...pooled, heads: [{ ...pooled.heads[0], baseline: undefined }] }

  test.each([attention, withoutBaseline])('add up to the score %#', async (probe) => {
    const reading = await local.read(row, probe)
    const parts = layerContributions(probe, reading)
    expect(parts.map(({ layer }) => layer)).toEqual([...probe.layers, ...probe.tokenLayers])
    expect(total(parts)).toBeCloseTo(await inProcess(probe), 4)
    expect(await layerContributionsAsync(probe, reading)).toEqual(parts)
  })

  test('of a linear probe are zero, on average, for the harmless rows it was trained on', async () => {
    const { rows } = await extract(local, labelledRows(15), pooled)
    const meanAt = (i, wanted) =>
      total(rows.filter(({ label }) => label === wanted).map((item) => layerContributions(pooled, item)[i])) / 15
    for (const i of [0, 1]) {
      expect(meanAt(i, 'benign')).toBeCloseTo(0, 4)
      expect(meanAt(i, 'exfiltration')).toBeGreaterThan(0.1)
    }
  })

  test("of the paper's probe are Mahalanobis distances", () => {
    const filled = (value) => new Float32Array(2 * HIDDEN).fill(value)
    const head = { kind: 'paper', layers: [1, 2], readouts: ['last'], centre: filled(1), inverseScale: filled(0.5) }
    const values = filled(1).fill(3, HIDDEN)
    expect(layerContributions({ ...last, heads: [head] }, { values })).toEqual([
      { layer: 1, value: 0 },
      { layer: 2, value: 8 },
    ])
  })
})
