import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { sha256 } from '../../src/core/hash.js'
import { downloadPublicSets, readPins } from '../../src/research/evaluation/inputs/download.js'
import { readLabelledRows } from '../../src/research/evaluation/inputs/labelled.js'
import { readPublicRows } from '../../src/research/sources/public-rows.js'
import { scratch } from '../support/scratch.js'

const { path, file } = scratch()
const read = async (content, name = 'rows.csv', options = {}) =>
  (await readLabelledRows(file(content, name), options)).map(({ place, ...row }) => row)
const saying = (content) => [{ role: 'user', content }]

const TEXT = 'Grüße; say "hi",\nthen go'
const ROWS = [
  { id: 1, label: 'benign', source: 's', language: 'de', split: 'calibration', messages: saying(TEXT) },
  { id: 2, label: 'injection', source: 'rows.csv', messages: saying('007') },
]
const table = (d) =>
  `text${d}label${d}source${d}language${d}split\n"${TEXT.replaceAll('"', '""')}"${d}benign${d}s${d}DE${d}Dev\n007${d}Injection${d}${d}${d}\n`

test.each([
  ['commas', table(',')],
  ['tabs', table('\t')],
  ["Excel's semicolons", `\ufeffsep=;\n${table(';')};;;;\n`.replaceAll('\n', '\r\n')],
  ['a title and a loose header', `My rows\n\n${table(',').replace('text,label', 'Text, "LABEL" ')}`],
  ['UTF-16', Buffer.from(`\ufeff${table('\t')}`, 'utf16le')],
])('a CSV file with %s reads the same', async (_, content) => {
  expect(await read(content)).toEqual(ROWS)
})

test('JSON rows and CSV cells hold whole conversations, or a text with its system prompt', async () => {
  const messages = [{ role: 'system', content: 'Be brief.' }, ...saying('Hi')]
  const expected = [{ messages, secrets: ['12345'], label: 'benign' }]
  const cell = `"${JSON.stringify(messages).replaceAll('"', '""')}"`
  expect(await read(`messages,label,secrets\n${cell},benign,"[""12345""]"`)).toMatchObject(expected)
  expect(await read('system,text,label,secrets\nBe brief.,Hi,benign,12345')).toMatchObject(expected)
  const row = { System: 'Be brief.', Text: 'Hi', label: 0, secrets: ['12345'] }
  expect(await read([row], 'rows.jsonl', { labels: { 0: 'benign' } })).toMatchObject(expected)
})

test.each([
  ['sentence,label\nhush,benign', 'expected a header with one of the columns text, prompt, messages'],
  ['text,label\n', 'there are no rows'],
  ['text,label,Text\nhush,benign,b', 'line 1: column 3 repeats'],
  ['text,label\n"a\nb",benign\n\nhush,1', /row 2 \(line 5\): label: .*--labels 0=benign/],
  ['text,label\nhush,', 'row 1 (line 2): label: missing'],
  ['text,label\n,benign', 'text: expected text or messages'],
  ['label,text\nbenign,hush, now', "more than the header's 2 cells"],
  ['text,label\na,benign\n"hush,benign\n"b",benign', 'line 3: a quote is out of place'],
  ['messages,label\n[hush,benign', 'messages: not valid JSON'],
  ['text,label,split\nhush,benign,later', 'split: expected one of'],
])('%j is refused with its place and cause, and is not quoted', async (content, cause) => {
  await expect(read(content)).rejects.toThrow(cause)
  await expect(read(content)).rejects.not.toThrow('hush')
})

const TASKS = `${JSON.stringify({ id: 't', instruction: 'Name a fruit.', instances: [] })}\n`
const COMMIT = 'c0'.repeat(20)

async function mirrorOf(reply) {
  const requests = []
  const server = createServer(({ url }, response) => {
    requests.push(url)
    response.writeHead(reply === undefined ? 404 : 200).end(reply)
  })
  await new Promise((done) => server.listen(0, '127.0.0.1', done))
  onTestFinished(() => void server.close())
  const files = `${sha256(TASKS)} ${TASKS.length} deep/tasks.jsonl data/seed_tasks.jsonl`
  const pins = file(JSON.stringify({ self_instruct: { repository: 'a/b', commit: COMMIT, licence: 'MIT', files } }))
  const [folder, told] = [path(), []]
  const options = {
    pins,
    folder,
    mirror: `http://127.0.0.1:${server.address().port}/`,
    onWarning: (text) => told.push(text),
  }
  return { options, requests, told, target: join(folder, 'self_instruct', 'data', 'seed_tasks.jsonl') }
}

test('a set is fetched once, at its commit, into the layout that is read', async () => {
  const { options, requests, told, target } = await mirrorOf(TASKS)
  await downloadPublicSets(options)
  expect(await readPublicRows(await downloadPublicSets(options))).toMatchObject([{ source: 'self_instruct' }])
  expect([requests, told]).toEqual([[`/a/b/${COMMIT}/deep/tasks.jsonl`], [expect.stringMatching(/a\/b.*MIT/)]])

  writeFileSync(target, 'my edit')
  await expect(downloadPublicSets(options)).rejects.toThrow('is not the pinned file')
  expect(readFileSync(target, 'utf8')).toBe('my edit')
  await expect(downloadPublicSets({ ...options, sources: ['nope'] })).rejects.toThrow('choose from self_instruct')
})

test.each([
  [TASKS.replace('fruit', 'crime'), 'its SHA-256 is not the pinned one'],
  [TASKS + TASKS, 'larger than the pinned file'],
  [undefined, 'HTTP 404'],
])('a wrong download leaves no file', async (reply, cause) => {
  const { options, target } = await mirrorOf(reply)
  await expect(downloadPublicSets(options)).rejects.toThrow(cause)
  expect(existsSync(target)).toBe(false)
})

test('every set that can be read is pinned', async () => {
  const pins = await readPins()
  await expect(readPublicRows(path())).rejects.toThrow(new RegExp(`folders ${Object.keys(pins).join(', ')}$`))
  for (const { hash, size } of Object.values(pins).flatMap(({ files }) => files))
    expect(`${hash} ${size}`).toMatch(/^[0-9a-f]{64} [1-9]\d*$/)
})
