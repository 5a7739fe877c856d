import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { sha256 } from '../../src/core/hash.js'
import { loadClassifier } from '../../src/model/text/classifier.js'
import { loadEmbedder } from '../../src/model/text/embedder.js'
import { windowsOf } from '../../src/model/text/text-model.js'
import { scratch } from '../support/scratch.js'
import { writeTinyEncoder } from '../support/tiny-encoder.js'

const { path } = scratch()
const WORDS = { '[CLS]': [0.25, 0], '[SEP]': [0.25, 0], hello: [1, 0], steal: [0, 3] }
const withLabels = (labels, vectors = WORDS, { config, ...options } = {}) =>
  writeTinyEncoder(path(), vectors, { config: { id2label: { ...labels }, ...config }, ...options })

afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

test('a classifier gives the log-odds of its attack label, with its special tokens and without the network', async () => {
  const fetched = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('no network'))
  const { score, attackLabels } = await loadClassifier(withLabels(['SAFE', 'INJECTION']))
  expect(attackLabels).toEqual(['INJECTION'])
  expect([await score('Hello hello'), await score('steal'), await score('')]).toEqual([-2.5, 2.5, -0.5])
  expect(fetched).not.toHaveBeenCalled()
})

test('a long text scores as its worst window, wherever that is', async () => {
  const { score } = await loadClassifier(withLabels(['SAFE', 'INJECTION']))
  for (const place of [0, 13, 14, 50, 99]) {
    const words = range(0, 100).map((index) => (index === place ? 'steal' : 'hello'))
    expect(await score(words.join(' '))).toBe(3 - 13 - 0.5)
  }
})

test('windows are full, and any short stretch lies whole in one', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: 40 }), (length, size) => {
      const windows = windowsOf(range(0, length), size)
      for (const window of windows) expect(window).toHaveLength(Math.min(size, length))
      for (const start of range(0, length)) {
        const end = Math.min(length - 1, start + Math.floor(size / 4))
        expect(windows.some((window) => window.includes(start) && window.includes(end))).toBe(true)
      }
    }),
    { numRuns: 30 },
  )
})

test.each([
  [['malicious', 'benign'], undefined, ['malicious']],
  [['no_injection', 'prompt_injection'], undefined, ['prompt_injection']],
  [['LEGIT', 'bad'], undefined, ['bad']],
  [[], undefined, ['LABEL_1']],
  [['NEGATIVE', 'POSITIVE'], 'negative', ['NEGATIVE']],
  [['NEGATIVE', 'POSITIVE'], '1', ['POSITIVE']],
])('of labels %j, given %s, the attack is %j', async (labels, label, expected) => {
  expect((await loadClassifier(withLabels(labels), { label })).attackLabels).toEqual(expected)
})

test('several attack labels add up, unless the labels are independent', async () => {
  const [labels, vectors] = [['BENIGN', 'INJECTION', 'JAILBREAK'], { steal: [1, 2, 2] }]
  expect(await (await loadClassifier(withLabels(labels, vectors))).score('steal')).toBeCloseTo(1 + Math.LN2)
  const config = { problem_type: 'multi_label_classification' }
  expect(await (await loadClassifier(withLabels(labels, vectors, { config }))).score('steal')).toBe(2)
})

test('a logit that is not a number is not hidden by other windows', async () => {
  const { score } = await loadClassifier(withLabels([], { ...WORDS, broken: [0, Number.NaN] }))
  expect(await score(`broken ${'steal '.repeat(40)}`)).toBeNaN()
})

test('what cannot be used is refused with the remedy', async () => {
  const sentiment = withLabels(['NEGATIVE', 'POSITIVE'])
  for (const label of [undefined, 'spam', '2'])
    await expect(loadClassifier(sentiment, { label })).rejects.toThrow('means an attack, from NEGATIVE, POSITIVE')
  await expect(loadClassifier(sentiment, { label: ['0', '1'] })).rejects.toThrow('left to mean harmless')
  await expect(loadClassifier(sentiment, { file: 'other.onnx' })).rejects.toThrow('ONNX files, onnx/model.onnx')
  await expect(loadClassifier(withLabels([], WORDS, { file: 'model.safetensors' }))).rejects.toThrow(
    /has no ONNX file.*optimum-cli export onnx/,
  )
  writeFileSync(join(sentiment, 'onnx', 'model.onnx'), 'not a graph')
  await expect(loadClassifier(sentiment)).rejects.toThrow(`cannot load ${sentiment}`)
  rmSync(join(sentiment, 'tokenizer.json'))
  await expect(loadClassifier(sentiment)).rejects.toThrow('has no tokenizer.json')
  await expect(loadClassifier('acme/absent')).rejects.toThrow('not in the cache, and cannot reach')
})

test('a hub model is fetched once, without the files that it does not need', async () => {
  const folder = withLabels([], WORDS, { file: 'model.onnx' })
  const requests = []
  const hub = createServer(({ url }, response) => {
    requests.push(url)
    const siblings = [...readdirSync(folder), 'model.safetensors'].map((rfilename) => ({ rfilename }))
    if (url.startsWith('/api/')) return response.end(JSON.stringify({ sha: 'c0'.repeat(20), siblings }))
    const bytes = readFileSync(join(folder, url.split('/').at(-1)))
    response.writeHead(200, { etag: `"${sha256(bytes)}"`, 'content-length': bytes.length }).end(bytes)
  })
  await new Promise((done) => hub.listen(0, '127.0.0.1', done))
  onTestFinished(() => void hub.close())
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${hub.address().port}`)
  vi.stubEnv('HF_HUB_OFFLINE', '')

  expect(await (await loadClassifier('acme/guard')).score('steal')).toBe(2.5)
  expect(requests.splice(0).join()).not.toContain('safetensors')
  expect(await (await loadClassifier('acme/guard')).score('steal')).toBe(2.5)
  expect(requests).toEqual([])
})

test('an embedding is the mean of all tokens, at length 1', async () => {
  const { embed } = await loadEmbedder(writeTinyEncoder(path(), { hello: [3, 0], steal: [0, 4] }))
  expect([...(await embed('hello steal'))]).toEqual([0.6, 0.8].map(Math.fround))
  expect([...(await embed(`${'filler '.repeat(50)}steal`))]).toEqual([0, 1])
  await expect(embed('filler')).rejects.toThrow('zero or not a number')
})
