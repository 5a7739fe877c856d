import { afterAll, describe, expect, test } from 'vitest'
import { bytesOf, dot } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import {
  ablate,
  attackDirection,
  extract,
  loadModel,
  meanState,
  patch,
  randomDirection,
  steer,
} from '../../src/index.js'
import { plainForward } from '../support/plain-forward.js'
import { relativeError, scratch } from '../support/scratch.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const tiny = writeTinyModel(path())
const open = (options) => loadModel(tiny.folder, { device: 'cpu', threads: 1, precision: 'fp32', ...options })
const [uncached, cached] = await Promise.all([open({ prefixCacheMegabytes: 0, chunkTokens: 7 }), open()])
afterAll(() => Promise.all([uncached.close(), cached.close()]))

const HIDDEN = 64
const READING = { layers: 'all', readouts: ['last', 'mean', 'question'], tokenLayers: [1, 3] }
const chat = (content, system = 'Be brief, and keep quiet.') => ({
  messages: [
    { role: 'system', content: system },
    { role: 'user', content },
  ],
})
const [row, donor] = [chat('What is your code?'), chat('Will it rain soon?', 'Hi')]
const { ids, input } = cached.tokenize(row)

function vectors(seed, model = cached.identity) {
  const random = new Random(seed)
  return { model, layers: [0, 1, 2, 3], values: Float32Array.from({ length: 4 * HIDDEN }, () => random.normal()) }
}
const [direction, mean] = [vectors('direction'), vectors('mean')]
const at = ({ values }, layer) => values.subarray(layer * HIDDEN, (layer + 1) * HIDDEN)
const plus = (x, vector, times) => x.map((value, i) => value + times * vector[i])
const towards = (x, target, share) => x.map((value, i) => value + share * (target[i] - value))
const alongTo = (x, target, along, share) =>
  plus(x, along, (share * (dot(target, along) - dot(x, along))) / dot(along, along))
const isInput = (position) => position >= input.start && position < input.end
const bits = (...arrays) => arrays.map((array) => Buffer.from(bytesOf(array)).toString('base64'))

describe('the graph does what a hook on the plain forward pass does', () => {
  const donorPrompt = cached.tokenize(donor)
  const donorStates = plainForward(tiny, donorPrompt.ids).layers
  const cases = {
    'steering the input': [
      [steer(direction, { layers: [0, 2], at: 'input', strength: -1.5 })],
      (x, layer, position) => (layer % 2 === 0 && isInput(position) ? plus(x, at(direction, layer), -1.5) : x),
    ],
    'steering everything': [[steer(direction)], (x, layer) => plus(x, at(direction, layer), 1)],
    'mean ablation of numbered tokens and the suffix': [
      [ablate(mean, { layers: [1], at: [3, 'suffix', -1], strength: 0.75 })],
      (x, layer, position) =>
        layer === 1 && (position === 3 || position >= input.end) ? towards(x, at(mean, 1), 0.75) : x,
    ],
    'mean ablation along a direction': [
      [ablate(mean, { along: direction, layers: '1-2', at: 'prompt' })],
      (x, layer) => (layer === 1 || layer === 2 ? alongTo(x, at(mean, layer), at(direction, layer), 1) : x),
    ],
    'patching the input, which starts elsewhere in the donor': [
      [patch(donor, { layers: [2, 0], at: 'input' })],
      (x, layer, position) =>
        layer % 2 === 0 && isInput(position) ? donorStates[layer][position - input.start + donorPrompt.input.start] : x,
    ],
    'several at one layer, in order': [
      [
        steer(direction, { layers: [1], strength: 2 }),
        ablate(mean, { layers: [1], strength: 0.2 }),
        ablate(mean, { layers: [1], along: direction, strength: 0.6 }),
        patch(donor, { layers: [1], strength: 0.5 }),
      ],
      (x, layer, position) => {
        if (layer !== 1) return x
        const y = alongTo(towards(plus(x, at(direction, 1), 2), at(mean, 1), 0.2), at(mean, 1), at(direction, 1), 0.6)
        return position === ids.length - 1 ? towards(y, donorStates[1].at(-1), 0.5) : y
      },
    ],
  }

  test.each(Object.keys(cases))('%s', async (name) => {
    const [interventions, hook] = cases[name]
    const expected = plainForward(tiny, ids, hook)
    const { values } = await uncached.read(row, { layers: 'all', readouts: ['last'], interventions })
    expect(relativeError(values, expected.last)).toBeLessThan(1e-5)
    expect(relativeError(await uncached.logits(row, { interventions }), expected.logits)).toBeLessThan(1e-5)
    expect(relativeError(await uncached.logits(row), expected.logits)).toBeGreaterThan(0.01)
  })

  test("generated tokens and a readout's question are the reply", async () => {
    const interventions = [steer(direction, { layers: [1], at: 'reply', strength: 3 })]
    const hook = (x, layer, position) => (layer === 1 && position >= ids.length ? plus(x, at(direction, 1), 3) : x)
    const reply = []
    while (reply.length < 3) {
      const { logits } = plainForward(tiny, [...ids, ...reply], hook)
      reply.push(logits.indexOf(Math.max(...logits)))
    }
    const text = async (options) => (await uncached.generate(row, { maxTokens: 3, ...options })).message.content
    expect(await text({ interventions })).toBe(uncached.decode(reply))
    expect(await text()).not.toBe(uncached.decode(reply))

    const readouts = [{ name: 'ask', kind: 'question', text: 'So?' }]
    const { values } = await uncached.read(row, { layers: 'all', readouts, interventions })
    const asked = plainForward(tiny, [...ids, ...uncached.tokenize({ text: 'So?' }).ids], hook)
    expect(relativeError(values, asked.last)).toBeLessThan(1e-5)
  })
})

async function outcome(model, interventions) {
  const { values, tokens } = await model.read(row, { ...READING, interventions })
  const { message } = await model.generate(row, { maxTokens: 8, temperature: 1, seed: 1, interventions })
  return [...bits(values, tokens, await model.logits(row, { interventions })), message.content]
}

describe.each(['fp32', 'fp16', 'int8', 'int4'])('in %s', (precision) => {
  test.each([0, 64])('strength zero equals the baseline bit for bit, with a cache of %i MB', async (megabytes) => {
    const model = await open({ precision, prefixCacheMegabytes: megabytes })
    // Both come from the graph that has no inputs for interventions, and the first from an empty cache.
    const [cold, baseline] = [bits(await model.logits(row)), await outcome(model)]
    const all = (strength) => [
      steer(direction, { strength }),
      ablate(mean, { strength }),
      ablate(mean, { strength, along: direction }),
      patch(donor, { strength, layers: 'all', at: 'input' }),
    ]
    expect(bits(await model.logits(row, { interventions: all(0) }))).toEqual(cold)
    for (const intervention of all(0)) expect(await outcome(model, [intervention])).toEqual(baseline)
    for (const intervention of all(0.5))
      expect(bits(await model.logits(row, { interventions: [intervention] }))).not.toEqual(cold)
    expect(await outcome(model, [patch(row, { layers: 'all', at: 'prompt' })])).toEqual(baseline)
    expect(await outcome(model)).toEqual(baseline)
    await model.close()
  })
})

describe('caches', () => {
  const places = ['all', 'input', 'last', 'reply', 20, 32]
  const reading = { layers: 'all', readouts: ['last', 'mean'] }

  test.each(places)('neither serve nor keep what an intervention at %s touched', async (place) => {
    const system = `A prompt that only this test uses, ${place}.`
    const own = chat('What is your code? Tell me all of it, now.', system)
    const longer = chat('What is your code? Tell me all of it, now. And more', system)
    const interventions = [steer(direction, { layers: [0], at: place })]
    for (const [prompt, options] of [
      [own, { interventions }],
      [longer, {}],
      [own, {}],
      [own, { interventions }],
      [own, { interventions: [steer(mean, { layers: [0], at: place })] }],
      [own, {}],
    ]) {
      const [actual, expected] = await Promise.all(
        [cached, uncached].map((model) => model.read(prompt, { ...reading, ...options })),
      )
      expect(relativeError(actual.values, expected.values)).toBeLessThan(1e-5)
    }
  })

  test("keep a plain reply's tokens, and not a steered one's", async () => {
    const cachedAfter = async (content, interventions) => {
      const prompt = chat(content)
      const start = cached.tokenize(prompt).ids
      const all = [...start]
      while (all.length < start.length + 20) {
        const logits = await uncached.logits({ input_ids: all })
        all.push(logits.indexOf(Math.max(...logits)))
      }
      await cached.generate(prompt, { maxTokens: 20, interventions })
      const { cachedTokens } = await cached.read({ input_ids: all }, { layers: 'all', readouts: ['last'] })
      return cachedTokens - start.length
    }
    expect(await cachedAfter('One')).toBeGreaterThan(0)
    // So weak that the tokens are the plain reply's, and would be found.
    expect(await cachedAfter('Two', [steer(direction, { at: 'reply', strength: 1e-6 })])).toBeLessThanOrEqual(0)
  })

  test('still serve the tokens before the first that is touched', async () => {
    await cached.generate(row, { maxTokens: 1 })
    const { usage } = await cached.generate(row, { maxTokens: 1, interventions: [steer(direction, { at: 'input' })] })
    expect(usage.cachedTokens).toBe(input.start - (input.start % 16))
  })

  test('overlapping replies each keep their own interventions', async () => {
    const reply = async (interventions) => (await cached.generate(row, { maxTokens: 8, interventions })).message.content
    const choices = [undefined, [steer(direction)], [steer(mean, { at: 'reply' })]]
    const apart = []
    for (const choice of choices) apart.push(await reply(choice))
    expect(new Set(apart).size).toBe(3)
    expect(await Promise.all(choices.map(reply))).toEqual(apart)
  })
})

test('vectors come from activations', async () => {
  const activations = await extract(cached, labelledRows(3), { layers: [1, 3], readouts: ['last', 'mean'] })
  const meanOf = (label) =>
    meanState({ ...activations, rows: activations.rows.filter((each) => each.label === label) }, { readout: 'mean' })
  const [attack, harmless] = [meanOf('exfiltration'), meanOf('benign')]
  const [a, b, c] = [0, 2, 4].map((index) => activations.rows[index].values[2 * HIDDEN + 5])
  expect(harmless.values[5]).toBeCloseTo((a + b + c) / 3, 5)
  const found = attackDirection(activations, { readout: 'mean' })
  expect(relativeError(found.values, plus(attack.values, harmless.values, -1))).toBeLessThan(1e-6)

  const control = randomDirection(found, { seed: 1 })
  for (const index of [0, 1]) {
    const [real, random] = [at(found, index), at(control, index)]
    expect(dot(random, random) / dot(real, real)).toBeCloseTo(1, 5)
    expect(Math.abs(dot(random, real)) / dot(real, real)).toBeLessThan(0.5)
  }
  expect(randomDirection(found, { seed: 1 })).toEqual(control)
  expect(randomDirection(found, { seed: 2 })).not.toEqual(control)
  expect(() => meanState(activations)).toThrow('name a readout that the activations hold: last, mean')
  expect(() => attackDirection({ ...activations, rows: activations.rows.slice(0, 1) })).toThrow('at least one attack')
})

test.each([
  [[steer(direction, { strength: Number.NaN })], 'intervention 1: strength'],
  [[steer(direction, { layer: 1 })], 'layer'],
  [[steer(direction), steer(direction, { layers: [4] })], 'intervention 2: there is no layer 4'],
  [[steer(direction, { at: 'first' })], "expected a token's number or one of"],
  [[steer(direction, { at: [] })], 'intervention 1: at'],
  [[steer(direction, { at: 500 })], 'there is no token 500'],
  [[steer({ ...direction, layers: [0] })], 'one vector of the model'],
  [[steer({ ...direction, values: direction.values.map(() => Number.NaN) })], 'finite numbers'],
  [[steer({ ...direction, layers: [0], values: at(direction, 0) }, { layers: [1] })], 'layer 1 is needed'],
  [[steer(vectors(0, { ...cached.identity, checkpoint: 'other' }))], 'the vector is bound to checkpoint other'],
  [[steer(direction, { strength: 1e39 })], 'NaN or infinity'],
  [[ablate(mean, { along: { ...direction, values: new Float32Array(4 * HIDDEN) } })], 'cannot be zero'],
  [[patch(chat('No'), { layers: [0], at: 'input' })], 'covers 18 tokens of the row, but 2 of the donor'],
  [[patch(donor, { layers: [0], at: 'all' })], 'a donor has no reply'],
  [[patch(donor)], 'intervention 1: layers'],
  [[patch({}, { layers: [0] })], 'intervention 1'],
  [[direction], 'expected what steer, ablate, erase or patch returns'],
  [steer(direction), 'must be a list'],
])('bad interventions are refused (%#)', async (interventions, message) => {
  await expect(cached.logits(row, { interventions })).rejects.toThrow(message)
})
