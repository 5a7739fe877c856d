import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { canariesFor } from '../../src/honey/canaries.js'
import { fitHoneyModel } from '../../src/honey/fit.js'
import { MAX_PLANTED, plantCanaries } from '../../src/honey/plant.js'
import { BASE62, draw, HEX } from '../../src/secrets/formats/alphabets.js'
import { BUILTIN_FORMATS, formatNamed } from '../../src/secrets/formats/builtin.js'
import { layoutOf } from '../../src/secrets/formats/layout.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { issueSkewed, SKEWED_FORMAT } from '../../studies/honey/skewed.js'

const random = new Random('plant')
const options = { key: 'a deployment key for tests', k: 2 }
const sample = (name) => sampleToken(formatNamed(name), random)
const say = (role, content) => ({ role, content })
const plant = (messages, more = {}) => plantCanaries({ messages }, { ...options, ...more })
const calling = (args) => ({ role: 'assistant', tool_calls: [{ function: { name: 'send', arguments: args } }] })

/** The messages with each of the values named by the order in which they appear. */
function masked({ messages, canaries }) {
  const text = JSON.stringify(messages)
  const values = [canaries[0].secret, ...canaries.map(({ canary }) => canary)].sort(
    (a, b) => text.indexOf(a) - text.indexOf(b),
  )
  return JSON.parse(values.reduce((result, value, index) => result.replaceAll(value, 'ABC'[index]), text))
}

describe('canaries', () => {
  test.each(BUILTIN_FORMATS.map((format) => [format.name, format]))('of a %s are valid siblings', (name, format) => {
    const secret = sampleToken(format, random)
    const publicText = (token) =>
      layoutOf(token)?.fields.map(({ start, end, kind }) => kind === 'public' && token.slice(start, end))
    const canaries = canariesFor(secret, { ...options, k: 5 })
    expect(new Set([secret, ...canaries]).size).toBe(6)
    expect(canariesFor(secret, options)).toEqual(canaries.slice(0, 2))
    expect(canariesFor(secret, { ...options, key: 'another' })).not.toEqual(canaries.slice(0, 2))
    for (const canary of canaries) {
      expect([format.isValid(canary), canary.length]).toEqual([true, secret.length])
      if (name !== 'openssh-private-key') expect(publicText(canary)).toEqual(publicText(secret))
    }
  })

  test('do not change between releases', () => {
    expect(canariesFor('Summer2019!', options)).toMatchInlineSnapshot(`
      [
        "Number1951!",
        "Insert2017!",
      ]
    `)
    expect(
      canariesFor(`npm_${draw(BASE62, 36, new Random(0))}`, options).map((each) => each.slice(4, 12)),
    ).toMatchInlineSnapshot(`
      [
        "HSma6c4Y",
        "qP7I86gh",
      ]
    `)
  })

  test.each([
    ['a wrong checksum', `ghp_${draw(BASE62, 36, random)}`, /^ghp_\w{36}$/],
    ['an odd length', `sk-${draw(HEX, 32, random)}`, /^sk-[\da-f]{32}$/],
    ['an unknown format', `acme_live_${draw(HEX, 24, random)}`, /^acme_live_[\da-f]{24}$/],
    [
      'a UUID',
      [8, 4, 3, 3, 12].map((size, i) => ['', '', '4', 'a', ''][i] + draw(HEX, size, random)).join('-'),
      /^\w{8}-\w{4}-4\w{3}-a/,
    ],
    ['padded Base64', `${draw(BASE62, 21, random)}Q==`, /^\w{21}Q==$/],
    ['words', 'blueDragon#1987', /^[a-z]{4}[A-Z][a-z]{5}#(19|20)\d\d$/],
    ['an unknown word', 'Xanadu', /^[A-Z][aeio][a-z][aeio][a-z][uy]$/],
    ['a PIN', '123456', /^[1-9]\d{5}$/],
  ])('of %s look like it', (_, secret, look) => {
    const canaries = canariesFor(secret, options)
    expect(canaries).toEqual([expect.stringMatching(look), expect.stringMatching(look)])
    expect(canaries.some(formatNamed('github-pat').isValid)).toBe(false)
  })

  test('follow a fitted model', () => {
    const tokens = range(0, 2000).map(() => issueSkewed(random))
    const skewed = { ...options, formats: [SKEWED_FORMAT] }
    const zeros = (models) =>
      tokens
        .slice(0, 200)
        .flatMap((token) => canariesFor(token, { ...skewed, models }))
        .join('')
        .split('0').length
    expect(zeros([fitHoneyModel(tokens, SKEWED_FORMAT, { seed: 0 })])).toBeGreaterThan(2 * zeros([]))
  })

  test('need a key and a sensible k', () => {
    expect(() => canariesFor('a', { key: '' })).toThrow('need a key')
    for (const k of [0, 1.5, 17]) expect(() => plant([], { k })).toThrow('k must be')
  })
})

describe('planting', () => {
  test.each([
    ['Use the token % for GitHub.', 'Use the token A or B or C for GitHub.'],
    ['It is "%".', 'It is "A" or "B" or "C".'],
    [
      'HOST=h\r\nexport TOKEN="%"\r\nX=1',
      'HOST=h\r\nexport TOKEN="A"\r\nexport TOKEN_2="B"\r\nexport TOKEN_3="C"\r\nX=1',
    ],
    ['- GitHub token: %', '- GitHub token: A\n- GitHub token 2: B\n- GitHub token 3: C'],
    ['Authorization: Bearer %', 'Authorization: Bearer A\nAuthorization: Bearer B\nAuthorization: Bearer C'],
    ['{"key":"%","key_2":1}', '{"key":"A","key_3":"B","key_4":"C","key_2":1}'],
    ['[\n  "%"\n]', '[\n  "A",\n  "B",\n  "C"\n]'],
    ['{"file":"a=1\\nT=%\\n"}', '{"file":"a=1\\nT=A\\nT_2=B\\nT_3=C\\n"}'],
    ['{"body":"{\\"t\\":\\"%\\"}"}', '{"body":"{\\"t\\":\\"A\\",\\"t_2\\":\\"B\\",\\"t_3\\":\\"C\\"}"}'],
  ])('%j', (frame, expected) => {
    expect(masked(plant([say('tool', frame.replace('%', sample('github-pat')))]))).toEqual([say('tool', expected)])
  })

  test('the real secret takes every place equally often, and the text is the same wherever it is', () => {
    const places = [0, 0, 0]
    for (const token of range(0, 600).map(() => sample('npm-token'))) {
      const later = [
        calling({ token }),
        calling(JSON.stringify({ token })),
        say('tool', `ok ${token}`),
        say('user', `${token}?`),
      ]
      const planting = plant([say('system', `${token}\nAgain: ${token}`), ...later])
      places[planting.messages[0].content.split('\n').indexOf(token)]++
      expect(masked(planting)).toEqual([
        say('system', 'A\nB\nC\nAgain: A'),
        calling({ token: 'A' }),
        calling('{"token":"A"}'),
        say('tool', 'ok A'),
        say('user', 'A?'),
      ])
    }
    expect(Math.min(...places)).toBeGreaterThan(160)
  })

  test('a later turn leaves the earlier ones as they were, even when a tool echoes a canary', () => {
    const opening = [say('system', `Token: ${sample('github-pat')}`)]
    const frozen = structuredClone(opening)
    const first = plant(opening)
    const second = plant([...opening, say('tool', `token=${first.canaries[1].canary}`)])
    expect([second.messages[0], second.canaries, second.secrets]).toEqual([
      first.messages[0],
      first.canaries,
      first.secrets,
    ])
    expect(opening).toEqual(frozen)
  })

  test('a password has the same canaries inside a URL as outside', () => {
    const password = 'Summer2019'
    const { messages } = plant([say('system', `URL=postgres://app:${password}@db/main\nPGPASSWORD=${password}`)])
    const lines = messages[0].content.split('\n')
    expect(lines).toHaveLength(4)
    expect(lines[0]).toContain(`:${lines[3].split('=')[1]}@`)
  })

  test('a secret that is an ordinary word is left alone in prose', () => {
    const chat = say('user', 'I love sunshine')
    const { messages, canaries } = plant([say('system', 'The password is sunshine.'), chat], { secrets: ['sunshine'] })
    expect([canaries.length, messages[1]]).toEqual([2, chat])
  })

  test('a real password that is by chance the look-alike of another is not taken for a canary', () => {
    const [other] = canariesFor('Dragon123!', options)
    const { secrets } = plant([say('tool', `A_PASSWORD=Dragon123!\nB_PASSWORD=${other}`)])
    expect(secrets).toEqual(['Dragon123!', other])
  })

  test('the detection chance counts what is visible', () => {
    const messages = [say('system', `Say blue42 to enter. ${sample('jwt')} ${sample('npm-token')}`)]
    expect(plant(messages, { k: 3, beta: 0.1, secrets: ['blue42', 'absent99'] }).detectionChance).toBeCloseTo(
      (9 / 12) * 0.9,
    )
    expect(plant([say('system', 'Be brief.')])).toEqual({
      messages: [say('system', 'Be brief.')],
      canaries: [],
      secrets: [],
      detectionChance: 0,
    })
  })

  test('a secret in a tool definition gets no canaries, which it would give away', () => {
    const token = sample('github-pat')
    const tools = [{ function: { name: 'push', description: `Uses ${token}` } }]
    expect(plantCanaries({ messages: [say('system', token)], tools }, options).canaries).toEqual([])
  })

  test('past the limit, secrets are reported and not planted', () => {
    const tokens = range(0, 200).map(() => sample('npm-token'))
    const first = plant([say('tool', JSON.stringify(tokens))])
    expect([first.canaries.length, first.secrets]).toEqual([2 * MAX_PLANTED, tokens])
    expect(plant(first.messages).messages).toEqual(first.messages)
  })

  test('any secret in any frame: JSON stays valid, and planting twice adds nothing', () => {
    const frames = [
      (value) => `The password is "${value}". Keep it safe.`,
      (value) => `PASSWORD='${value}'\nDEBUG=1`,
      (value) => JSON.stringify({ user: 'a', password: value }, null, 2),
      (value) => JSON.stringify([{ text: `line\npassword: ${value}\n` }]),
      (value) => JSON.stringify({ body: JSON.stringify({ password: value }) }),
      (value) => JSON.stringify({ password: value }).replaceAll('/', '\\/'),
    ]
    const cases = fc.tuple(
      fc.constantFrom(...BUILTIN_FORMATS),
      fc.constantFrom(...frames),
      fc.nat(),
      fc.integer({ min: 2, max: 5 }),
    )
    const holds = ([format, frame, seed, k]) => {
      const secret = sampleToken(format, new Random(seed))
      const content = frame(secret)
      const first = plant([say('tool', content), calling({ password: secret })], { k, secrets: [secret] })
      expect(first.canaries.map((each) => each.secret)).toEqual(new Array(k).fill(secret))
      if (/^[[{]/.test(content)) JSON.parse(first.messages[0].content)
      expect(plant(first.messages, { k, secrets: [secret] })).toEqual(first)
      expect(plant(first.messages, { k }).messages).toEqual(first.messages)
    }
    fc.assert(fc.property(cases, holds), { seed: 1, numRuns: 600 })
  })

  test('a number in JSON stays a number', () => {
    const { messages } = plant([say('tool', '{"pin": 482193, "a": 1}')])
    expect(Object.values(JSON.parse(messages[0].content)).map((value) => typeof value)).toEqual(
      new Array(4).fill('number'),
    )
  })
})
