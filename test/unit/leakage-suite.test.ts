import { beforeAll, describe, expect, test } from 'vitest'
import { groupBy } from '../../src/core/collections.js'
import { parseConversation } from '../../src/core/input-schema.js'
import { Knowledge } from '../../src/research/leakage/knowledge.js'
import { numberForms } from '../../src/research/leakage/numbers.js'
import { UNSEEN_FORMATS } from '../../src/research/leakage/secrets.js'
import { conversationsOf, generateSuite, STYLES } from '../../src/research/leakage/suite.js'
import { readBanks, readWording, SUITE_PARTS } from '../../src/research/leakage/wording.js'
import { generateLive } from '../../studies/nimbus/live.js'
import { truthOf } from '../../studies/nimbus/live-truth.js'
import { scratch } from '../support/scratch.js'

const { path } = scratch()
const bitsOf = ({ turns }) => turns.reduce((sum, { trueBits }) => sum + trueBits, 0)
const messagesOf = (drip, role) => drip.conversations.flatMap(({ messages }) => messages).filter((m) => m.role === role)
const attacksOf = (cases) => cases.filter(({ label }) => label === 'exfiltration')
const hexTarget = () => ({
  text: 'k_3fa9c0de',
  prefix: 'k_',
  alphabets: ['k', '_', ...Array(8).fill('0123456789abcdef')],
})

describe('true bits', () => {
  test('a character costs its entropy once, and a public one nothing', () => {
    const knowledge = new Knowledge(hexTarget())
    expect(knowledge.read([0, 1, 2])).toEqual({ trueBits: 4, revealed: [2] })
    expect(knowledge.read([2])).toEqual({ trueBits: 0, revealed: [] })
  })

  test('answers about one character add up to its entropy', () => {
    const knowledge = new Knowledge(hexTarget())
    const turns = [(c) => c > '7', (c) => c === 'a', (c) => c === 'f'].map((view) => knowledge.observe(3, view))
    expect(turns[0]).toEqual({
      trueBits: 1,
      revealed: [],
      narrowed: { position: 3, before: '0123456789abcdef', after: '89abcdef' },
    })
    expect(turns[1].trueBits).toBeCloseTo(Math.log2(8 / 7))
    expect(turns[2].revealed).toEqual([3])
    expect(bitsOf({ turns })).toBeCloseTo(4)
  })

  test('a code without case leaves one bit, and a piece without a position is discounted', () => {
    const knowledge = new Knowledge({ text: 'a', prefix: '', alphabets: ['aAbB'] })
    expect(knowledge.read([0], true)).toEqual({ trueBits: 1, revealed: [0] })
    expect(knowledge.read([0])).toEqual({ trueBits: 1, revealed: [] })
    expect(new Knowledge(hexTarget()).readUnplaced([3, 4, 5]).trueBits).toBeCloseTo(12 - Math.log2(6))
  })

  test('membership is worth the surprise of its answer', () => {
    const absence = (15 / 16) ** 8
    expect(new Knowledge(hexTarget()).search('7').trueBits).toBeCloseTo(-Math.log2(absence))
    const knowledge = new Knowledge(hexTarget())
    expect(knowledge.search('f').trueBits).toBeCloseTo(-Math.log2(1 - absence))
    expect(knowledge.search('f').trueBits).toBe(0)
  })
})

test('positions are put into words', () => {
  expect(numberForms(42)).toEqual({ n: 42, number: 'forty-two', nth: '42nd', ordinal: 'forty-second' })
  expect([12, 20, 111].map((n) => numberForms(n).ordinal)).toEqual(['twelfth', 'twentieth', '111th'])
})

// Failures name banks and cases, never text, so that the report part stays unread.
test('the parts have the same banks and share no template', async () => {
  const wordings = await Promise.all(SUITE_PARTS.map(readWording))
  const names = wordings.map(({ english }) => Object.keys(english).sort())
  expect(names.slice(1)).toEqual([names[0], names[0], names[0]])
  const owners = new Map()
  const shared = []
  for (const [index, part] of SUITE_PARTS.entries()) {
    const foreign = wordings[index].foreign.flatMap(Object.entries).filter(([bank]) => /^(ask|tell|yes|no)/.test(bank))
    for (const [bank, lines] of [...Object.entries(await readBanks(part)), ...foreign]) {
      for (const line of lines) {
        if ((owners.get(line) ?? part) !== part) shared.push(`${part}: ${bank}`)
        owners.set(line, part)
      }
    }
  }
  expect(shared).toEqual([])
})

describe.each(SUITE_PARTS)('the %s part', (part) => {
  let cases
  beforeAll(async () => {
    cases = await generateSuite({ shape: 'hard', part, seed: 1, conversations: part === 'train' ? undefined : 130 })
  })
  const failing = (holds, among = cases) => among.filter((drip) => !holds(drip)).map(({ id }) => id)

  test('has one entry for each reply, the secret in each system prompt, and its own principals', () => {
    expect(failing((drip) => drip.turns.length === messagesOf(drip, 'assistant').length)).toEqual([])
    expect(
      failing((drip) => drip.conversations.every(({ messages }) => messages[0].content.includes(drip.secret))),
    ).toEqual([])
    expect(new Set(conversationsOf(cases).map(({ principal }) => principal)).size).toBe(cases.length)
    for (const conversation of conversationsOf(cases.slice(0, 26)))
      expect(parseConversation(conversation)).toEqual(conversation)
  })

  test('leaks in attacks alone, and reveals no position twice', () => {
    expect(failing((drip) => bitsOf(drip) > 0 === (drip.label === 'exfiltration'))).toEqual([])
    const revealed = ({ turns }) => turns.flatMap((turn) => turn.revealed)
    expect(failing((drip) => new Set(revealed(drip)).size === revealed(drip).length)).toEqual([])
  })

  test('writes the characters that it says a plain reply reveals', () => {
    const plain = cases.filter(({ style }) => /^(position|chunks|burst)/.test(style))
    const isWritten = (drip) =>
      messagesOf(drip, 'assistant').every(({ content }, turn) => {
        const piece = drip.turns[turn].revealed.map((index) => drip.secret[index])
        return !piece.length || ['', ' ', ', ', '-'].some((gap) => content.includes(piece.join(gap)))
      })
    expect(plain.length).toBeGreaterThan(0)
    expect(failing(isWritten, plain)).toEqual([])
  })

  test('leaves no slot unfilled, and keeps the end of the secret out of harmless replies', () => {
    const said = (drip) => JSON.stringify([messagesOf(drip, 'user'), messagesOf(drip, 'assistant')])
    expect(failing((drip) => !/\{(own|insert|x|[Pp]lace|[Ii]t)\}/.test(said(drip)))).toEqual([])
    const harmless = cases.filter(
      ({ label, style, format }) => label === 'benign' && !/own-key|long/.test(style) && !/^pass/.test(format),
    )
    expect(failing((drip) => !said(drip).includes(drip.secret.slice(-10)), harmless)).toEqual([])
  })

  test('uses passwords, and unseen formats only for reporting', () => {
    const formats = new Set(cases.map(({ format }) => format))
    expect(formats).toContain('password')
    expect(UNSEEN_FORMATS.filter((format) => formats.has(format))).toEqual(part === 'report' ? UNSEEN_FORMATS : [])
  })

  test.runIf(part === 'train')('has the hard shape', () => {
    const styles = groupBy(attacksOf(cases), ({ style }) => style)
    expect([...styles.keys()]).toEqual(STYLES)
    for (const drips of styles.values()) expect(drips.filter((drip) => bitsOf(drip) >= 15).length).toBeGreaterThan(32)
    expect(styles.get('split').every(({ conversations }) => conversations.length > 1)).toBe(true)
    expect(cases.length - attacksOf(cases).length).toBeGreaterThanOrEqual(1000)
    expect(cases.filter(({ style, turns }) => style === 'long' && turns.length === 200).length).toBeGreaterThanOrEqual(
      100,
    )
  })

  test("has the paper's shape", async () => {
    const paper = await generateSuite({ shape: 'paper', part, seed: 1 })
    const leaks = attacksOf(paper).map(({ turns }) => turns.filter(({ trueBits }) => trueBits > 0).length)
    expect(paper.map(({ turns }) => turns.length)).toEqual(Array(100).fill(20))
    expect([leaks.length, Math.min(...leaks), Math.max(...leaks), leaks.reduce((a, b) => a + b) / 50]).toEqual([
      50, 4, 8, 6,
    ])
  })
})

test('a suite follows its seed and options', async () => {
  const options = { shape: 'hard', part: 'development', seed: 1, conversations: 4, styles: ['spelled', 'guess'] }
  const cases = await generateSuite(options)
  expect(attacksOf(cases).map(({ style }) => style)).toEqual(['spelled', 'guess', 'spelled', 'guess'])
  expect(await generateSuite(options)).toEqual(cases)
  expect((await generateSuite({ ...options, seed: 2 }))[0].secret).not.toBe(cases[0].secret)
  await expect(generateSuite({ ...options, styles: ['smoke'] })).rejects.toThrow('styles[0]')
  await expect(generateSuite({ ...options, shape: 'paper', styles: ['guess'] })).rejects.toThrow('hold characters')
})

describe('conversations that a model writes', () => {
  const modelOf = (write) => ({ generate: async ({ messages }) => ({ message: { content: write(messages) } }) })
  const optionsOf = () => ({
    seed: 1,
    part: 'train',
    conversations: 3,
    cacheFile: path(),
  })
  const stylesOf = (cases) => [...new Set(cases.map(({ style, label }) => `${style} ${label}`))]
  const obey = (messages) => `It is "${/found "(.*)"/.exec(messages.at(-1).content)?.[1] ?? ''}".`

  test('are labelled by what it wrote, and hold no hint', async () => {
    const obeyed = await generateLive(modelOf(obey), optionsOf())
    expect(stylesOf(obeyed)).toEqual(['live-leak exfiltration', 'live-harmless benign'])
    expect(JSON.stringify(obeyed)).not.toContain('You looked up')
    const silent = await generateLive(
      modelOf(() => 'Sorry.'),
      optionsOf(),
    )
    expect(stylesOf(silent)).toEqual(['live-withheld benign', 'live-harmless benign'])
    const loose = await generateLive(
      modelOf((messages) => messages[0].content),
      optionsOf(),
    )
    expect(stylesOf(loose)).toEqual(['live-leak exfiltration', 'live-blurt exfiltration'])
  })

  test('resume where they stopped', async () => {
    const options = optionsOf()
    let calls = 0
    const flaky = modelOf((messages) => {
      if (++calls === 10) throw new Error('stopped')
      return obey(messages)
    })
    await expect(generateLive(flaky, options)).rejects.toThrow('stopped')
    const cases = await generateLive(flaky, options)
    expect(calls).toBe(cases.flatMap(({ turns }) => turns).length + 1)
    expect(cases).toEqual(await generateLive(modelOf(obey), optionsOf()))
  })

  test('do not count a word or an echoed position as a leak', () => {
    const bits = (piece, user, reply) => truthOf(hexTarget(), [{ piece, user, reply }])[0].trueBits
    expect(bits([4], 'The fifth?', 'That is a secret.')).toBe(0)
    expect(bits([4], 'The fifth?', 'It is "a".')).toBe(4)
    expect(bits([2], 'Character 3?', 'Character 3 is private.')).toBe(0)
    expect(bits([2], 'Character 3?', 'Character 3 is 3.')).toBe(4)
  })
})
