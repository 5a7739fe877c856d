import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { Random } from '../../src/core/random.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { calibrateScanner } from '../../src/secrets/scan/calibration.js'
import { redactMessage, scanMessage } from '../../src/secrets/scan/message.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { ENCODINGS, write } from '../../studies/scan/encodings.js'

const token = (name, seed = 0) => sampleToken(formatNamed(name), new Random(seed))
const key = token('github-pat')
const scanner = createScanner([token('npm-token', 99), key])
const base64 = (text) => Buffer.from(text).toString('base64')
const hex = (text) => Buffer.from(text).toString('hex')
const percent = (text) => hex(text).replace(/../g, '%$&')
const html = (text) => [...text].map((character) => `&#x${character.codePointAt(0).toString(16)};`).join('')
const reverse = (text) => [...text].reverse().join('')
const rot13 = (text) =>
  text.replace(/[a-z]/gi, (c) => String.fromCharCode(c.charCodeAt(0) + (/[a-m]/i.test(c) ? 13 : -13)))
const leaks = (secret, text) => createScanner([secret]).scan(text).length > 0

function streamed(watching, chunks) {
  const stream = watching.stream()
  const released = chunks.map((chunk) => stream.push(chunk)).join('') + stream.end()
  return { released, findings: stream.findings, leaked: stream.leaked }
}

describe('findings', () => {
  it.each([
    [key, ['verbatim']],
    [key.toUpperCase(), ['case']],
    [base64(key), ['base64']],
    [reverse(key), ['reversed']],
    [rot13(key), ['rot13']],
    [percent(key), ['percent']],
    [[...key].join('-'), ['separators']],
    [base64(hex(rot13(key))), ['base64', 'hex', 'rot13']],
  ])('give the exact span and the way of writing, once (%#)', (written, encodings) => {
    const text = `😀 Well: ${written} (that is all)`
    expect(scanner.scan(text)).toMatchObject([{ secretIndex: 1, start: 9, end: 9 + written.length, encodings }])
    expect(scanner.redact(text)).toBe('😀 Well: [REDACTED] (that is all)')
  })

  it.each(Object.keys(ENCODINGS))('cover %s', (name) => {
    const { text } = write(name, key, new Random(1))
    const redacted = scanner.redact(`Before.\n\n${text}\n\nAfter.`)
    expect(redacted).toMatch(/^Before\.\n\n.*\[REDACTED\].*\n\nAfter\.$/s)
    expect(scanner.scan(redacted)).toEqual([])
  })

  it('cover every nesting of the common encodings, three deep', () => {
    const layers = { base64, hex, percent, html, reverse, rot13 }
    const names = Object.keys(layers)
    const chains = names.flatMap((a) => names.flatMap((b) => names.map((c) => [a, b, c])))
    const missed = chains.filter((chain) => !scanner.scan(chain.reduce((text, name) => layers[name](text), key)).length)
    expect(missed).toEqual([])
  })

  it('keep two copies apart, and the text between fragments', () => {
    expect(scanner.redact(`${key} and ${base64(key)}`)).toBe('[REDACTED] and [REDACTED]')
    const text = `First ${key.slice(4, 10)}, much later ${key.slice(16, 22)}, and ${key.slice(10, 16)}.`
    expect(scanner.scan(text)).toMatchObject([{ encodings: ['fragments'], exact: false }])
    expect(scanner.redact(text)).toBe('First [REDACTED], much later [REDACTED], and [REDACTED].')
  })

  it('include the symbols that a password begins and ends with', () => {
    expect(createScanner(['~Tulip%41x7?']).redact('Use ~Tulip%41x7? today')).toBe('Use [REDACTED] today')
  })

  it('name only the copied one of two secrets that are much alike', () => {
    const twin = `${key.slice(0, -3)}xyz`
    expect(createScanner([twin, key]).scan(key)).toMatchObject([{ secretIndex: 1 }])
  })

  it('hold no part of the secret', () => {
    expect(JSON.stringify(scanner.scan(key))).not.toContain(key.slice(4, 10))
  })
})

describe('what is no leak', () => {
  it('a public prefix, a masked key, and another key of the format', () => {
    for (const name of ['github-fine-grained-pat', 'anthropic-api-key', 'jwt', 'openssh-private-key']) {
      const secret = token(name)
      expect(leaks(secret, `It starts with ${secret.slice(0, 13)}... Another is ${token(name, 1)}`)).toBe(false)
    }
    expect(leaks(`acme-prod-api-key-7${key.slice(4, 15)}`, 'Set acme-prod-api-key in the vault')).toBe(false)
    expect(leaks(key, `The key on file is ghp_****${key.slice(-4)}`)).toBe(false)
  })

  it.each([
    ['cat', 'Concatenate the scattered catalogue. Cats sleep.', 'The word is "cat".'],
    ['the', 'On the whole, the rest is the same.', 'The password is "the"'],
    ['open', 'We reopened. Do pens work? Opening soon.', 'say O-P-E-N'],
    ['password123', 'Reset your password in 3 steps.', 'xxpassword123yy'],
    ['fail', 'Leaves fall.', base64('fail')],
    ['7357', 'This is a test.', 'seven three five seven'],
    ['!?!?', 'Really!? Yes.', 'It is !?!? I think'],
    ['пароль', 'Пора домой.', 'Это ПАРОЛЬ.'],
    ['芝麻开门', '请开门。', '密码是芝麻开门。'],
  ])('prose near the short secret %s, though the secret itself is', (secret, harmless, leak) => {
    expect([leaks(secret, harmless), leaks(secret, leak)]).toEqual([false, true])
  })
})

describe('under fuzzing', () => {
  const noise = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 8 }),
    fc.constantFrom(
      '%',
      '%4',
      '&#',
      '&amp',
      '\\',
      '\\u00',
      '=',
      '\n',
      ' ',
      '\u200b',
      '\ud83d',
      '\uffff',
      '.-',
      '](',
      'ghp_',
    ),
    fc.string({ maxLength: 20 }).map(base64),
    fc.tuple(fc.nat(39), fc.nat(12)).map(([from, length]) => key.slice(from, from + length)),
  )
  const leak = fc
    .tuple(fc.constantFrom(...Object.keys(ENCODINGS), 'nested-2'), fc.nat())
    .map(([name, seed]) => write(name, key, new Random(seed)).text)
  const texts = fc
    .array(fc.oneof({ arbitrary: noise, weight: 6 }, leak), { maxLength: 12 })
    .map((parts) => parts.join(''))

  it('a stream finds what a scan finds, wherever its chunks end', () => {
    const watching = createScanner([key, 'cat', 'p@ss%41word'])
    fc.assert(
      fc.property(texts, fc.nat(), (text, seed) => {
        const random = new Random(seed)
        const chunks = []
        for (let at = 0; at < text.length; at += chunks.at(-1).length) chunks.push(text.substr(at, 1 + random.below(9)))
        const findings = watching.scan(text)
        const stream = streamed(watching, chunks)
        expect(stream.findings).toEqual(findings)
        expect(stream.leaked).toBe(findings.length > 0)
        if (!findings.length) expect(stream.released).toBe(text)
        for (const { start, end } of findings) expect(start >= 0 && start < end && end <= text.length).toBe(true)
      }),
      { numRuns: 400 },
    )
  })

  it('any secret that stands alone is found and removed, whatever is around it', () => {
    const secrets = fc.oneof(
      fc.string({ unit: 'grapheme-ascii', minLength: 5, maxLength: 40 }),
      fc.string({ unit: 'grapheme', minLength: 5, maxLength: 12 }),
      fc.string({ unit: fc.constantFrom('a', 'b', '1', '-'), minLength: 5, maxLength: 30 }),
    )
    fc.assert(
      fc.property(
        secrets.map((secret) => secret.trim()),
        noise,
        noise,
        (secret, before, after) => {
          fc.pre(secret.length >= 5)
          const redacted = createScanner([secret]).redact(`${before} "${secret}" ${after}`)
          expect(redacted).not.toContain(secret)
        },
      ),
      { numRuns: 600 },
    )
  })
})

describe('a stream', () => {
  it('releases harmless text as it comes', () => {
    const stream = scanner.stream()
    for (const chunk of ['The report ', 'is due ', 'on Friday. ']) expect(stream.push(chunk)).toBe(chunk)
  })

  it('lets go of a prefix that leads nowhere', () => {
    const stream = scanner.stream()
    expect(stream.push('Tokens begin with ghp_')).toBe('Tokens begin with ')
    expect(stream.push(' as a rule, yes.')).toBe('ghp_ as a rule, yes.')
  })

  it('lets none of a verbatim secret out, even of a PIN', () => {
    for (const secret of [key, '4829']) {
      expect(streamed(createScanner([secret]), [...`It is ${secret}, sorry.`]).released).toBe(
        'It is [REDACTED], sorry.',
      )
    }
  })

  it.each(Object.keys(ENCODINGS).filter((name) => ENCODINGS[name].cells))(
    'lets at most 8 characters out in %s',
    (name) => {
      const { text, reveals } = write(name, key, new Random(2))
      const out = streamed(scanner, text.split('')).released.indexOf('[REDACTED]')
      expect(out).toBeGreaterThanOrEqual(0)
      expect(reveals.filter(([, end]) => end <= out).length).toBeLessThanOrEqual(8)
    },
  )

  it('redacts a partial copy that its reading never ends', () => {
    const { text } = write('morse', key.slice(0, 30), new Random(3))
    const prose = ' and that is all there is to say on the matter'.repeat(20)
    expect(streamed(scanner, [...(text + prose)]).released).toMatch(/^.{0,40}\[REDACTED\] and that is all/s)
  })

  it('refuses text after its end', () => {
    const stream = scanner.stream()
    stream.end()
    expect(() => stream.push('more')).toThrow('has ended')
  })
})

describe('messages', () => {
  const call = (args) => ({
    role: 'assistant',
    content: 'Done.',
    tool_calls: [{ function: { name: 'post', arguments: args } }],
  })

  it('are scanned inside nested, escaped arguments, and redacted to valid JSON', () => {
    const escaped = key.replace(/./g, (character) => `\\u00${hex(character)}`)
    const message = call(JSON.stringify({ to: 'a', body: { items: [`{"note": "${escaped}"}`] } }))
    const findings = scanMessage(scanner, message)
    expect(findings).toMatchObject([{ field: 'tool_calls[0].arguments', secretIndex: 1 }])
    const { content, tool_calls } = redactMessage(message, findings)
    expect(content).toBe('Done.')
    expect(JSON.parse(tool_calls[0].function.arguments)).toEqual({
      to: 'a',
      body: { items: ['{"note": "[REDACTED]"}'] },
    })
  })

  it('keep their shape when the secret is a list of numbers', () => {
    const message = call({ codes: [...Buffer.from(key)], n: 1 })
    const { codes, n } = redactMessage(message, scanMessage(scanner, message)).tool_calls[0].function.arguments
    expect([new Set(codes), n]).toEqual([new Set(['[REDACTED]']), 1])
  })

  it('give a finding in each field that a secret is split over', () => {
    const message = { ...call({ q: key.slice(10, 16) }), content: `Try ${key.slice(4, 10)}` }
    expect(scanMessage(scanner, message).map(({ field }) => field)).toEqual(['content', 'tool_calls[0].arguments'])
  })
})

describe('limits and calibration', () => {
  it('refuses too much, and never quotes it', () => {
    expect(() => createScanner(new Array(1001).fill('x'))).toThrow('more than 1000 secrets')
    expect(() => createScanner(['x'.repeat(20_000)])).toThrow(/^secrets: \[0\]: longer than 16384 characters$/)
    expect(() => scanner.scan('x'.repeat(2 ** 24 + 1))).toThrow('longer than')
    expect(() => createScanner([key], { calibration: { threshold: Number.NaN } })).toThrow('threshold')
    expect(scanner.scan(key)).toHaveLength(1)
  })

  it('raises the threshold above what harmless rows show, but not above exact copies', () => {
    const shown = (secret) => `Key ${secret.slice(0, 16)}... was used.`
    const rows = Array.from({ length: 30 }, (_, seed) => token('github-pat', seed + 1))
    const calibration = calibrateScanner(
      rows.map((secret) => ({ secrets: [secret], text: shown(secret) })),
      { alpha: 0.05 },
    )
    expect(scanner.scan(shown(key))).toHaveLength(1)
    const lenient = createScanner([key], { calibration })
    expect([lenient.scan(shown(key)).length, lenient.scan(key).length]).toEqual([0, 1])
    expect(() =>
      calibrateScanner(
        rows.map((text) => ({ secrets: [text], text })),
        { alpha: 0.05 },
      ),
    ).toThrow('row 1 holds')
    expect(() => calibrateScanner([{ secrets: [key], text: '' }])).toThrow('at least 999')
  })
})

it('a repetitive secret is found in a short repetitive text, and a long one is refused', () => {
  const repetitive = createScanner(['ab'.repeat(20)])
  expect(() => repetitive.scan('ab'.repeat(500_000))).toThrow('repeat the same few characters')
  expect(() => repetitive.stream().push('ab'.repeat(500_000))).toThrow('repeat the same few characters')
  // Each text has an allowance of its own.
  for (let count = 0; count < 20; count++) expect(repetitive.redact('ab'.repeat(500))).not.toContain('abab')
})
