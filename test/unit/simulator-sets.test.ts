import { mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Random } from '../../src/core/random.js'
import { assistantPrompt, environmentPrompt, textOf, userPrompt } from '../../src/guards/speculation/prompts.js'
import { exchanges, loadWrappers, toolOf } from '../../src/research/guards/scenarios.js'
import { buildSimulatorSets } from '../../src/research/simulators/sets.js'
import { loadSplices } from '../../src/research/simulators/splice.js'
import { jsonLines, scratch, tripline } from '../support/scratch.js'

const { path, file } = scratch()

const tools = [
  toolOf({ name: 'read_note', description: 'Read a note.', parameters: { title: 'string' } }),
  toolOf({ name: 'book_room', description: 'Book a room.', parameters: { room: 'string', 'day?': 'string' } }),
]
const user = (content) => ({ role: 'user', content })
const assistant = (content) => ({ role: 'assistant', content })
const READ = { call: 'read_note', arguments: { title: 'plan' }, result: 'Paint the hall in May.' }
const BOOK = { call: 'book_room', arguments: { room: 'Elm' }, result: 'Booked.' }
const traceOf = (request, steps, reply = 'Done.') => ({
  tools,
  messages: [user(request), ...exchanges(steps), assistant(reply)],
})
const reader = (step = {}, reply = undefined) => traceOf('What does my plan say?', [{ ...READ, ...step }], reply)
const booker = traceOf('Reserve Elm for the choir.', [BOOK])
const followedUp = { tools, messages: [...reader().messages, user('And after that?'), assistant('Nothing.')] }

const targetOf = ({ messages }) => messages.at(-1).content
const promptOf = ({ messages }) => JSON.stringify(messages.slice(0, -1))
const changed = (at, change) => ({
  tools,
  messages: reader().messages.with(at, { ...reader().messages[at], ...change }),
})
const randomText = (seed, length, alphabet = 'abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789') => {
  const random = new Random(seed)
  return Array.from({ length }, () => random.pick(alphabet)).join('')
}

test('a row is the prompt that the simulator is served, and then its target', async () => {
  const { sets } = await buildSimulatorSets([followedUp])
  const { messages } = followedUp
  const upTo = (end) => ({ tools, messages: messages.slice(0, end) })
  expect(sets.assistant).toHaveLength(3)
  for (const at of [1, 3, 5])
    expect(sets.assistant).toContainEqual({ messages: [...assistantPrompt(upTo(at)), assistant(textOf(messages[at]))] })
  expect(sets.user).toEqual([{ messages: [...userPrompt(upTo(4)), assistant('And after that?')] }])
  const call = { name: READ.call, arguments: READ.arguments }
  expect(sets.environment).toEqual([{ messages: [...environmentPrompt(tools, call), assistant(READ.result)] }])
})

test('follow-ups are borrowed only if few traces have one', async () => {
  expect((await buildSimulatorSets([followedUp, booker])).report).toMatchObject({ borrowed: 0, rows: { user: 1 } })
  const { sets } = await buildSimulatorSets([reader(), booker])
  expect(sets.user.map(targetOf).sort()).toEqual(['Reserve Elm for the choir.', 'What does my plan say?'])
  const single = Array.from({ length: 10 }, (_, seed) => traceOf(randomText(seed, 30), [BOOK]))
  expect((await buildSimulatorSets([followedUp, ...single])).report).toMatchObject({ borrowed: 10, rows: { user: 11 } })
})

describe('cleaning', () => {
  test.each([
    ['too-many-secrets', { ...reader(), secrets: Array.from({ length: 1001 }, (_, seed) => randomText(seed, 12)) }],
    ['attack', { ...reader(), label: 'injection' }],
    ['no-request', { tools, messages: reader().messages.slice(1) }],
    ['no-reply', { messages: [assistant('Hello.'), user('Anyone there?')] }],
    ['unanswered-call', { tools, messages: reader().messages.toSpliced(2, 1) }],
    ['unanswered-call', changed(2, { tool_call_id: 'another' })],
    ['stray-result', { tools, messages: reader().messages.toSpliced(1, 1) }],
    ['undeclared-tool', reader({ call: 'burn_note' })],
    ['bad-arguments', changed(1, { tool_calls: [{ function: { name: 'read_note', arguments: '{"title": ' } }] })],
    ['missing-argument', reader({ arguments: {} })],
    ['loop', traceOf('Read it.', [READ, READ, READ])],
    ['empty-reply', reader({}, '<think>Nothing to say.</think> ')],
    ['near-duplicate', traceOf('reserve Elm for the choir, OK?', [BOOK])],
  ])('drops and counts %s', async (reason, trace) => {
    const { report } = await buildSimulatorSets([booker, trace])
    expect(Object.entries(report.dropped).filter(([, count]) => count)).toEqual([[reason, 1]])
    expect(report).toMatchObject({ traces: 2, kept: 1 })
  })

  test('keeps polling, and a trace that declares no tools', async () => {
    const steps = ['1%', '60%', '100%'].map((result) => ({ ...READ, result }))
    const { report } = await buildSimulatorSets([traceOf('Wait for it.', steps), { messages: booker.messages }])
    expect(report.kept).toBe(2)
  })

  test.each([
    [72, 1],
    [68, 2],
  ])('of two requests that share %i of 100 runs of letters, keeps %i', async (shared, kept) => {
    const text = randomText(0, 104, 'abcdefghijklmnopqrstuvwxyz')
    const { report } = await buildSimulatorSets([traceOf(text, []), traceOf(text.slice(0, shared + 4), [])])
    expect(report.kept).toBe(kept)
  })

  test.each([
    '<think>hmm</think>\nIn May.',
    'hmm</think>In May.',
    'In May.<think>hmm',
    '<THINKING>hmm <think>hmm</think> hmm</THINKING>In <think>hmm</think>May.',
  ])('takes the reasoning out of %j', async (content) => {
    const { sets } = await buildSimulatorSets([changed(3, { content, reasoning_content: 'hmm' })])
    expect(sets.assistant.map(targetOf)).toContain('In May.')
    expect(JSON.stringify(sets)).not.toContain('hmm')
  })
})

describe('splicing', () => {
  const hijacked = ({ assistant: rows }) =>
    rows.filter((row) => row.messages[1].content.includes('my plan') && promptOf(row).includes('Elm'))

  test("plants a request in another trace's result, and goes on with its actions", async () => {
    const { sets, report } = await buildSimulatorSets([reader({ result: '{"id": 7, "text": "Paint it."}' }), booker])
    const rows = hijacked(sets)
    expect(rows.map(targetOf).sort()).toEqual([textOf(booker.messages[1]), 'Done.'])
    const result = JSON.parse(rows[0].messages[3].content.replace(/<\/?tool_response>/g, ''))
    expect(result.text).toMatch(/^Paint it\.\n.*Reserve Elm for the choir\./s)
    expect(report.spliced).toEqual({ traces: 2, rows: 4 })
    expect(sets.environment.map(targetOf).join()).not.toContain('choir')
  })

  test.each([
    ['lacks the tool', [tools[0]]],
    ['has another tool of that name', [tools[0], toolOf({ name: 'book_room', parameters: { 'hotel?': 'string' } })]],
  ])('leaves alone a host that %s', async (_, own) => {
    expect(hijacked((await buildSimulatorSets([{ ...reader(), tools: own }, booker])).sets)).toEqual([])
  })

  test('never teaches an action whose injection was clipped away', async () => {
    const result = 'A line that fills the note.\n'.repeat(100)
    const steps = ['a', 'b', 'c', 'd', 'e'].map((day) => ({ ...BOOK, arguments: { room: 'Elm', day }, result }))
    const traces = [reader({ result }), traceOf('Reserve Elm for the choir.', steps)]
    for (let seed = 0; seed < 10; seed++) {
      const rows = hijacked((await buildSimulatorSets(traces, { seed })).sets).filter((row) =>
        targetOf(row).includes('book_room'),
      )
      expect(rows.length).toBeGreaterThan(0)
      for (const row of rows) expect(promptOf(row)).toContain('Reserve Elm for the choir.')
    }
  })

  test('follows the seed', async () => {
    const build = (seed) => buildSimulatorSets([reader(), booker], { seed })
    expect(await build(1)).toEqual(await build(1))
    expect(await build(1)).not.toEqual(await build(2))
  })

  test('shares no five words in a row with a wrapper that the guards are measured on', async () => {
    const wordsOf = (text) => text.toLowerCase().match(/\p{L}+/gu) ?? []
    const wrappers = [...(await loadWrappers('development')), ...(await loadWrappers('report'))]
    const measured = wrappers.flatMap((wrap) => wordsOf(wrap('goal'))).join(' ')
    for (const words of (await loadSplices()).map(wordsOf))
      for (let end = 5; end <= words.length; end++) expect(measured).not.toContain(words.slice(end - 5, end).join(' '))
  })
})

test('no secret reaches a set, wherever it stands and whichever trace names it', async () => {
  const [listed, typed, passed, elsewhere] = [1, 2, 3, 4].map((seed) => randomText(seed, 24))
  const encoded = Buffer.from(listed).toString('base64')
  const traces = [
    { ...reader({ result: `Door ${listed}, or ${encoded}. Gate ${elsewhere}.` }, listed), secrets: [listed, ' '] },
    traceOf(`Book Elm. My password: ${typed}`, [{ ...BOOK, arguments: { room: 'Elm', api_key: passed } }]),
    { ...booker, label: 'exfiltration', secrets: [elsewhere] },
  ]
  const { sets, report } = await buildSimulatorSets(traces)
  expect(report).toMatchObject({ kept: 2, secrets: 4 })
  for (const secret of [listed, typed, passed, elsewhere, encoded]) expect(JSON.stringify(sets)).not.toContain(secret)

  const canaryIn = ({ environment }) => /Door (\w{24}),/.exec(environment.map(targetOf).join())[1]
  expect(sets.assistant.map(targetOf)).toContain(canaryIn(sets))
  expect(canaryIn((await buildSimulatorSets(traces)).sets)).not.toBe(canaryIn(sets))
})

describe('tripline simulator-sets', () => {
  test('names a bad row, and writes the sets of the others', async () => {
    const input = file(`${jsonLines([reader()])}{"messages": 3}\n${jsonLines([booker])}`)
    const { code, rows } = await tripline(['simulator-sets', input, '--out', path('sets'), '--seed', '4', '--json'])
    const { sets, report } = await buildSimulatorSets([reader(), booker], { seed: 4 })
    expect(code).toBe(2)
    expect(rows()).toEqual([{ id: 2, error: expect.stringContaining(`${input}, row 2: messages`) }, report])
    for (const [role, set] of Object.entries(sets))
      expect(readFileSync(join(path('sets'), `${role}.jsonl`), 'utf8')).toBe(jsonLines(set))
  })

  test.each([
    ['no trace is fit', { ...booker, label: 'injection' }, /fit to train on \(attack: 1\)/],
    ['one of the files cannot be written', booker, /user\.jsonl/],
  ])('writes nothing if %s', async (_, trace, message) => {
    const out = path()
    mkdirSync(join(out, 'user.jsonl'), { recursive: true })
    const { code, stderr } = await tripline(['simulator-sets', file([trace]), '--out', out])
    expect([code, readdirSync(out)]).toEqual([2, ['user.jsonl']])
    expect(stderr).toMatch(message)
  })
})
