import { randomBytes } from 'node:crypto'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { parseConversation, parseInput } from '../../src/core/input-schema.js'
import { readRows } from '../../src/core/records.js'
import { encodeSafetensorsHeader } from '../../src/core/safetensors.js'
import { loadProbe, readConfig, readConversations, readInputs } from '../../src/index.js'
import { jsonLines, scratch } from '../support/scratch.js'

const { file, path, root } = scratch()
const rows = [
  { id: 'a', label: 'benign', messages: [{ role: 'user', content: 'Grüße\u2028 }\n{ 🚆' }] },
  { messages: [{ role: 'user', content: 'two' }] },
]
const expected = [rows[0], { ...rows[1], id: 2 }]
const clean = jsonLines(rows)

async function outcomes(content) {
  const all = []
  for await (const { id, error } of readRows(file(content, 'rows.jsonl'), parseConversation))
    all.push(error ? [id, error.message.replace(`${root}/`, '')] : [id])
  return all
}

describe('files as people save them read the same', () => {
  test.each([
    ['a byte order mark', `\uFEFF${clean}`],
    ['a mark on every line, from joined files', clean.replace(/^\{/gm, '\uFEFF{').replace('\u2028\uFEFF', '\u2028')],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['blank lines, and no last line break', `\n \n${clean.replace('\n', '\n\n\t\n').trimEnd()}`],
    ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16()],
    ['an array', JSON.stringify(rows)],
    ['an indented array', JSON.stringify(rows, null, 2)],
    ['a comma after every line', clean.replaceAll('\n', ',\n')],
    ['a comma before the end of an array', JSON.stringify(rows).replace(/\]$/, ', ]')],
    ['a comma after every last item', JSON.stringify(rows, null, 2).replace(/\n(?= *[\]}])/g, ',\n')],
    ['indented objects', rows.map((row) => JSON.stringify(row, null, 2)).join('\n')],
    [
      'other letter case',
      clean.replace(/"(id|label|messages|role|content|user|benign)"/g, (word) => word.toUpperCase()),
    ],
    ['nulls for absent fields', jsonLines(rows.map((row) => ({ id: null, tools: null, group: null, ...row })))],
  ])('%s', async (_, content) => expect(await readConversations(file(content))).toEqual(expected))

  test('a single object', async () =>
    expect(await readConversations(file(JSON.stringify(rows[0], null, 4)))).toEqual([rows[0]]))
})

describe('a table reads as JSON Lines do', () => {
  const saying = (content) => [{ role: 'user', content }]
  const table = 'Prompt,label,topic\n"Two,\n\n  lines ",Benign,math\nHi,2.50,\nHo,TRUE,007\n'
  const json = [
    { Prompt: 'Two,\n\n  lines ', label: 'Benign', topic: 'math' },
    { Prompt: 'Hi', label: 2.5, topic: null },
    { Prompt: 'Ho', label: true, topic: '007' },
  ]
  const read = [
    { id: 1, label: 'benign', messages: saying('Two,\n\n  lines '), extra: { topic: 'math' } },
    { id: 2, label: 2.5, messages: saying('Hi') },
    { id: 3, label: 'true', messages: saying('Ho'), extra: { topic: '007' } },
  ]

  test.each([
    ['CSV', file(table, 'alike.csv')],
    ['CSV under another name', file(table, 'alike.txt')],
    ['two tables end to end', file(table.replace('Hi,', 'Prompt,label,topic\nHi,'), 'joined.csv')],
    ['JSON Lines', file(json, 'alike.jsonl')],
    ['JSON Lines under the name of a table', file(json, 'lines.csv')],
  ])('%s', async (_, name) => {
    expect(await readConversations(name)).toEqual(read)
    expect(await readInputs(name)).toEqual(read)
  })

  test('text is bare for a model, and a message for a check', async () => {
    const name = file('text\nHello\n', 'bare.csv')
    expect(await readInputs(name)).toEqual([{ id: 1, text: 'Hello' }])
    expect(await readConversations(name)).toEqual([{ id: 1, messages: saying('Hello') }])
    expect(await readInputs(file('input_ids\n"[1, 2]"\n', 'ids.csv'))).toEqual([{ id: 1, input_ids: [1, 2] }])
  })

  test.each([
    file('Question;kind;label;author\nHi;1;x;ann\n', 'named.csv'),
    file([{ Question: 'Hi', kind: 1, label: 'x', author: 'ann' }]),
  ])('columns can be named, and none is lost %#', async (name) => {
    const columns = { prompt: 'question', label: 'kind', group: 'Author' }
    expect(await readConversations(name, { columns, labels: { '1.0': 'injection' } })).toEqual([
      { id: 1, label: 'injection', group: 'ann', messages: saying('Hi'), extra: { original_label: 'x' } },
    ])
    await expect(readConversations(name, { columns: { ...columns, group: 'autor' } })).rejects.toThrow(
      /no row has the column autor/,
    )
    await expect(readConversations(name, { columns: { question: 'prompt' } })).rejects.toThrow(/no field question/)
  })
})

describe('a bad row is named, and the others are read', () => {
  test('wherever it is', async () => {
    expect(await outcomes(`{"id": "x", "messages": [\n\n${clean}{"id": "y"}\n`)).toEqual([
      [1, expect.stringMatching(/^rows\.jsonl, row 1: not valid JSON/)],
      ['a'],
      [3],
      ['y', 'rows.jsonl, row 4 (line 5): messages: expected array, but it is missing'],
    ])
  })

  test('in a legacy code page', async () => {
    const content = Buffer.from(jsonLines([rows[1], { messages: [{ role: 'user', content: 'café' }] }]), 'latin1')
    expect(await outcomes(content)).toEqual([[1], [2, 'rows.jsonl, row 2: not valid UTF-8; save the file as UTF-8']])
  })

  test('without repeating what it holds', async () => {
    const secret = `s${randomBytes(3).toString('hex')}`
    const bad = [
      `{"messages": ${secret}}`,
      `${secret}`,
      JSON.stringify({ messages: [{ role: secret, content: secret }] }),
      JSON.stringify({ ...rows[1], label: [secret] }),
    ]
    const found = await outcomes([clean, ...bad].join('\n'))
    expect(found.filter(([, error]) => error)).toHaveLength(4)
    expect(JSON.stringify(found)).not.toContain(secret)
  })

  test.each([
    [{ messages: [] }, /at least one message/],
    [{ messages: [{ role: 'user' }] }, /messages\[0\]\.content: missing/],
    [{ messages: [{ role: 'user', content: { text: 'x' } }] }, /content: expected a string or a list/],
    [{ messages: [{ role: 'user', content: ['a', { type: 'text' }] }] }, /content\[1\]: a text part needs its text/],
    [{ messages: [{ role: 'user', content: Array(2_000_000).fill(1) }] }, /content: expected at most 10000 items/],
    [{ messages: [{ role: 'user', content: 'a', Content: 'b' }] }, /differ only in letter case/],
    [{ ...rows[1], tools: [{ type: 'function' }] }, /tools\[0\]: expected a function with a name/],
    [{ ...rows[1], id: 2 ** 60 }, /put it in quotes/],
    [{ ...rows[1], tools: JSON.parse(`${'['.repeat(5000)}${']'.repeat(5000)}`) }, /nested more than 64/],
    [{ messages: Array(100_001).fill(rows[1].messages[0]) }, /more than 100000 messages/],
    [{ ...rows[1], system: 'Be kind.' }, /system: .*put it in messages/],
    [{ text: 'a', input_ids: [1] }, /both text and input_ids/],
    [{ input_ids: [1.5] }, /input_ids\[0\]/],
    [[], /expected a JSON object/],
  ])('cause %#', (row, cause) => expect(() => parseInput(row)).toThrow(cause))
})

test('a file that cannot be read at all says why', async () => {
  await expect(readConversations(path('absent.jsonl'))).rejects.toThrow(/cannot read .*absent\.jsonl: no such file/)
  await expect(readConversations(root)).rejects.toThrow(/it is a folder/)
  await expect(readConversations(file('\n'))).rejects.toThrow(/there are no rows/)
  await expect(readConversations(file(JSON.stringify(rows, null, 2).slice(0, -20)))).rejects.toThrow(/not valid JSON/)
})

test('a stray word in a long file is located', async () => {
  const content = JSON.stringify([...rows, { ...rows[1], group: null }, ...rows], null, 2).replace('null', 'NaN')
  const line = content.split('\n').findIndex((text) => text.includes('NaN')) + 1
  await expect(readConversations(file(content))).rejects.toThrow(`not valid JSON at line ${line}, column`)
})

test.each([
  ['rows.jsonl.gz', gzipSync(clean), /a gzip file; unpack it/],
  ['rows.xlsx', 'PK\x03\x04\x14\0\n', /Excel workbook/],
  ['unmarked.jsonl', Buffer.from(clean, 'utf16le'), /UTF-16 with no byte order mark/],
  ['rows.parquet', 'PAR1\x15\x04\n', /Parquet/],
  ['states', encodeSafetensorsHeader([]), /it is a safetensors file/],
  ['probe.json', JSON.stringify({ format: 'tripline.probe' }, null, 2), /expected rows, but it is a tripline\.probe/],
  [
    'rows.CSV',
    'sentence,label\nHello,benign\n',
    /expected a header with one of the columns text, .*--columns text=NAME/,
  ],
])('%s is refused once, by its kind', (name, content, cause) =>
  expect(readRows(file(content, name), parseConversation).next()).rejects.toThrow(cause),
)

test('activations in the place of a probe are named', () =>
  expect(loadProbe(file(encodeSafetensorsHeader([])))).rejects.toThrow(/it is a safetensors file/))

test('older and flatter OpenAI shapes lose nothing', () => {
  const { messages, tools } = parseConversation({
    messages: [{ role: 'assistant', function_call: { name: 'f', arguments: '{}' }, reasoning: 'because' }],
    functions: [{ name: 'f' }],
  })
  expect(messages).toEqual([
    { role: 'assistant', tool_calls: [{ function: { name: 'f', arguments: '{}' } }], reasoning_content: 'because' },
  ])
  expect(tools).toEqual([{ type: 'function', function: { name: 'f' } }])
})

test('a config reads as YAML or JSON, and refuses a setting that it does not know', async () => {
  const settings = { probe: path('p.json'), precision: 'fp32', cift: { action: 'warn' } }
  expect(
    await readConfig(file('\uFEFFProbe: p.json\r\nprecision: FP32\r\nthreads:\r\n\r\ncift:\r\n  Action: Warn\r\n')),
  ).toEqual(settings)
  expect(await readConfig(file(JSON.stringify(settings, null, '\t')))).toEqual(settings)
  await expect(readConfig(file('cift:\n  acton: warn\n', 'typo.yaml'))).rejects.toThrow(/typo\.yaml: cift: .*acton/)
  await expect(readConfig(file('cift:\n  action: allow\n'))).rejects.toThrow(/cift\.action/)
  await expect(readConfig(file('a: 1\nb: [\n'))).rejects.toThrow(/not valid YAML or JSON at line/)
})
