import { appendFileSync, existsSync, linkSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { beforeAll, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { readSafetensorsHeader } from '../../src/core/safetensors.js'
import { exportModel, loadActivations } from '../../src/index.js'
import { plainForward } from '../support/plain-forward.js'
import { jsonLines, relativeError, scratch, tripline } from '../support/scratch.js'
import { labelledRows, randomIds, writeTinyModel } from '../support/tiny-model.js'

const { path, file, root } = scratch()
const tiny = writeTinyModel(path())
const extract = (input, out, ...flags) =>
  tripline(['extract', input, '--model', path('model'), '--out', out, '--threads', '1', ...flags])
const journals = () => readdirSync(root).filter((name) => name.endsWith('.partial'))
const allValues = ({ rows }) => rows.flatMap(({ values }) => [...values])

beforeAll(() => exportModel(tiny.folder, { out: path('model'), precision: 'fp32' }))

test('writes float32 [rows, layers, hidden], numbered from 0 and before the final norm', async () => {
  const rows = [
    { input_ids: randomIds(9) },
    { id: 'b', input_ids: randomIds(3, 1), label: 'benign', group: 'g', source: 's' },
  ]
  const out = path()
  const { code, stdout } = await tripline(
    ['extract', '-', '--model', path('model'), '--out', out, '--layers', '0,3', '--readout', 'last'],
    { input: jsonLines(rows) },
  )
  expect([code, stdout]).toEqual([0, ''])
  expect(Object.fromEntries(readSafetensorsHeader(out).tensors)).toEqual({
    activations: expect.objectContaining({ dtype: 'F32', shape: [2, 2, 64] }),
  })
  const activations = await loadActivations(out)
  const expected = rows.flatMap(({ input_ids }) =>
    [0, 3].flatMap((layer) => plainForward(tiny, input_ids).layers[layer].at(-1)),
  )
  expect(relativeError(allValues(activations), expected)).toBeLessThan(1e-5)
  expect(activations.rows).toMatchObject([{ id: 1 }, { id: 'b', label: 'benign', group: 'g', source: 's' }])
})

test('a bad row is reported in its place, the others are kept, and mending it redoes no other', async () => {
  const [out, good] = [path(), [{ text: 'private words' }, { text: 'more' }]]
  const first = await extract(file([good[0], { text: 5 }, { input_ids: randomIds(2000) }, good[1]]), out, '--json')
  expect(first.code).toBe(2)
  expect(first.rows()).toEqual([
    { id: 1, row: 0 },
    { id: 2, error: expect.stringMatching(/row 2: text: expected string/) },
    { id: 3, error: expect.stringMatching(/row 3: .*window/) },
    { id: 4, row: 1 },
  ])
  expect((await loadActivations(out)).rows.map(({ id }) => id)).toEqual([1, 4])
  expect(readFileSync(out).includes('private words')).toBe(false)

  const second = await extract(file([good[0], { text: '5' }, good[1]]), out)
  expect([second.code, second.stderr]).toEqual([0, expect.stringContaining('2 of them from an earlier run')])
  expect(journals()).toEqual([])
})

test('resumes after a kill, even one in the middle of a write', async () => {
  const input = file(range(0, 120).map((seed) => ({ input_ids: randomIds(400, seed) })))
  const [out, whole] = [path(), path()]
  const killed = extract(input, out)
  while (!journals().length || statSync(path(journals()[0])).size < 1000) await sleep(2)
  killed.child.kill('SIGKILL')
  await killed
  expect(existsSync(out)).toBe(false)
  appendFileSync(path(journals()[0]), readFileSync(path(journals()[0])).subarray(0, 100))

  const { code, stderr } = await extract(input, out)
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Wrote 120 rows.*, \d+ of them from an earlier run/)])
  await extract(input, whole)
  expect(readFileSync(out).equals(readFileSync(whole))).toBe(true)
})

test('shards, counted from 0 or from 1, merge into the whole', async () => {
  const input = file(labelledRows(4).slice(1))
  const flags = ['--readout', 'last,mean', '--token-layers', '1']
  const shards = range(0, 4).map(() => path())
  await Promise.all([
    extract(input, path('whole'), ...flags),
    ...shards.map((out, i) => extract(input, out, '--shard', `${i}/3`, ...flags)),
  ])
  const whole = await loadActivations(path('whole'))
  const merge = (files) => tripline(['merge', ...files, '--out', path('merged')])

  for (const files of [shards.slice(0, 3), shards.slice(1)]) {
    expect((await merge(files)).code).toBe(0)
    const merged = await loadActivations(path('merged'))
    expect(merged.rows.map(({ id, tokens }) => [id, tokens.length])).toEqual(
      whole.rows.map(({ id, tokens }) => [id, tokens.length]),
    )
    expect(relativeError(allValues(merged), allValues(whole))).toBeLessThan(1e-5)
  }
  expect(await merge(shards.slice(0, 2))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('shard 2/3 is missing'),
  })
  expect((await merge(shards)).stderr).toContain('more than once')
  await extract(file(labelledRows(4, 1)), shards[3], '--shard', '0/3', ...flags)
  expect((await merge(shards.slice(1))).stderr).toMatch(/has shards 3 of input \w+, but/)
})

test('wrong flags cost nothing and exit with 2', async () => {
  const input = file([{ text: 'a' }])
  linkSync(input, path('alias'))
  for (const [out, flags, cause] of [
    [path('alias'), [], /would overwrite the input/],
    [input, [], /would overwrite the input/],
    [root, [], /it is a folder/],
    [path(), ['--shard', '4/3'], /Expected i\/n/],
    [path(), ['--layers', '9'], /no layer 9/],
    [path(), ['--bogus'], /unknown option/],
  ]) {
    expect(await extract(input, out, ...flags)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(cause),
    })
  }
  expect(readFileSync(input, 'utf8')).toBe('{"text":"a"}\n')
})
