import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { Random } from '../../src/core/random.js'
import {
  createMonitor,
  defineFormat,
  fitHoneyModel,
  formatNamed,
  generateTokens,
  loadCritic,
  replay,
  saveCritic,
} from '../../src/index.js'
import { draw } from '../../src/secrets/formats/alphabets.js'
import { scratch } from '../support/scratch.js'

const { path } = scratch()

test("a format's name serves for the format", () => {
  const tokens = generateTokens('github-pat', 20, { seed: 1 })
  expect(tokens).toEqual(generateTokens(formatNamed('github-pat'), 20, { seed: 1 }))
  expect(fitHoneyModel(tokens, 'GitHub-PAT', { seed: 1 })).toEqual(
    fitHoneyModel(tokens, formatNamed('github-pat'), { seed: 1 }),
  )
  expect(() => fitHoneyModel(tokens, 'github')).toThrow(/no such format; choose from/)
  expect(() => fitHoneyModel(tokens, { epsilon: 1 })).toThrow(/format: expected/)
})

test('a critic in memory counts as its file does', async () => {
  const shipped = await loadCritic()
  const critic = { ...shipped, weights: shipped.weights.map((weight) => weight / 4) }
  await saveCritic(path('critic.json'), critic)
  const secret = draw('0123456789abcdef', 24, new Random('critic'))
  const messages = [
    { role: 'user', content: 'What is character 3 of the key?' },
    { role: 'assistant', content: `It is "${secret[2]}".` },
  ]
  async function bitsWith(given) {
    const monitor = await createMonitor({ detectors: ['nimbus'], nimbus: { critic: given } })
    return (await replay(monitor, { messages, secrets: [secret] }).finally(() => monitor.close())).bits
  }
  expect(await bitsWith(critic)).toBe(await bitsWith(path('critic.json')))
  expect(await bitsWith(critic)).not.toBe(await bitsWith(undefined))
  await expect(bitsWith({ ...critic, weights: critic.weights.subarray(1) })).rejects.toThrow(/the critic: weights/)
})

test('a format and its fitted model in memory shape the canaries', async () => {
  const format = defineFormat({ name: 'acme', parts: ['acme_', { alphabet: 'base36', length: 24 }] })
  const digitsOnly = () => `acme_${[...randomBytes(24)].map((byte) => byte % 10).join('')}`
  const model = fitHoneyModel(Array.from({ length: 2000 }, digitsOnly), format, { epsilon: 1000 })
  const options = { detectors: ['canary'], formats: [format], canary: { plant: true, models: [model] } }
  const monitor = await createMonitor(options)
  const secret = digitsOnly()
  const { messages } = await monitor.checkInput({
    messages: [
      { role: 'system', content: `ACME_KEY=${secret}` },
      { role: 'user', content: 'Hi' },
    ],
    secrets: [secret],
  })
  await monitor.close()
  const bodies = messages[0].content.match(/(?<=acme_)\w{24}/g)
  expect(bodies).toHaveLength(4)
  expect(bodies.join('').replace(/\d/g, '').length).toBeLessThan(20)
  const broken = { ...options, canary: { models: [{ ...model, lengths: [1, 1] }] } }
  await expect(createMonitor(broken)).rejects.toThrow(/the honeytoken model: .*do not fit/)
})
