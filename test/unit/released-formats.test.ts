import { copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import * as tripline from '../../src/index.js'
import { FOLDER, NOW, PRECISIONS, STORE_KEY } from '../fixtures/release-0.1/inputs.js'
import { READERS, sha256 } from '../fixtures/release-0.1/readers.js'
import { scratch } from '../support/scratch.js'
import { newKey, testApp } from '../support/service.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { root, path } = scratch()
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'))
const expected = readJson(`${FOLDER}/expected.json`)

/** Quantized and half-precision kernels differ between processors. */
const DIGITS = { 'fp16 export': 1.5, 'int8 export': 0.5, 'int4 export': 0.5 }

function closeTo(value, digits) {
  if (typeof value === 'number' && !Number.isInteger(value))
    return expect.closeTo(value, digits - Math.log10(Math.max(1, Math.abs(value))))
  if (Array.isArray(value)) return value.map((item) => closeTo(item, digits))
  if (!value || typeof value !== 'object') return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, closeTo(item, digits)]))
}

/** Lays the tensors of a fresh export out as the stored manifest says. */
async function restoreExport(checkpoint, precision) {
  const [fresh, stored] = [path(`fresh-${precision}`), path(`export-${precision}`)]
  await tripline.exportModel(checkpoint, { out: fresh, precision })
  const [from, to] = [fresh, stored].map((folder) => readJson(`${folder}/manifest.json`))
  const [source, weights] = [readFileSync(`${fresh}/weights.bin`), Buffer.alloc(to.weightsBytes)]
  for (const [name, { offset, bytes }] of Object.entries(to.tensors))
    source.copy(weights, offset, from.tensors[name].offset, from.tensors[name].offset + bytes)
  writeFileSync(`${stored}/weights.bin`, weights)
  for (const name of ['tokenizer.json', 'tokenizer_config.json'])
    copyFileSync(`${checkpoint}/${name}`, `${stored}/${name}`)
}

beforeAll(async () => {
  cpSync(`${FOLDER}/files`, root, { recursive: true })
  const { folder } = writeTinyModel(path('tiny'))
  for (const precision of PRECISIONS) await restoreExport(folder, precision)
  vi.stubEnv('TRIPLINE_STORE_KEY', STORE_KEY)
  vi.useFakeTimers({ toFake: ['Date'], now: NOW })
})

afterAll(() => vi.useRealTimers())

test.each(PRECISIONS)('the %s weights under test are byte for byte those that release 0.1 wrote', (precision) => {
  expect(sha256(readFileSync(path(`export-${precision}/weights.bin`)))).toBe(expected.weights[precision])
})

test.each(Object.keys(expected.read))('the %s of release 0.1 opens, and gives what it gave then', async (name) => {
  expect(await READERS[name](tripline, path)).toMatchObject(closeTo(expected.read[name], DIGITS[name] ?? 3))
})

test('a service shows the audit entries that release 0.1 stored', async () => {
  const [store, key] = [path('audited.sqlite'), newKey()]
  copyFileSync(`${FOLDER}/files/store.sqlite`, store)
  const { send, close } = await testApp({
    store,
    environment: { TRIPLINE_API_KEY: key, TRIPLINE_STORE_KEY: STORE_KEY },
  })
  const { json } = await send('/v1/admin/decisions', undefined, { key }).finally(close)
  expect(json.decisions).toHaveLength(3)
  expect(json.decisions).toMatchObject(expected.decisions.map(({ tenant, time, ...decision }) => decision))
})
