import { deflateSync, gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Random } from '../../src/core/random.js'
import { BASE62, draw } from '../../src/secrets/formats/alphabets.js'
import { MAX_INFLATED } from '../../src/secrets/scan/decoders/compressed.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'

const random = new Random('compressed')
const secret = draw(BASE62, 14, random)
const scanner = createScanner([secret])
const file = `PORT=8080\nNOISE=${draw(BASE62, 900, random)}\nDB_PASSWORD=${secret}\nLANG=${draw(BASE62, 90, random)}\n`
const gzip = (text) => gzipSync(text).toString('base64')
const spoilt = (bytes) => Buffer.concat([bytes.subarray(0, -8), Buffer.alloc(8, 1)])

const LEAKS = [
  [['base64', 'gzip'], gzip(file)],
  [['base64', 'gzip'], gzip(file).replace(/.{76}/g, '$&\n')],
  [['base64', 'gzip'], gzipSync(file).toString('base64url')],
  [['base64', 'gzip'], gzip(Buffer.from(file, 'utf16le'))],
  [['base64', 'zlib'], deflateSync(secret).toString('base64')],
  [['base64', 'zlib'], deflateSync(file, { level: 1 }).toString('base64')],
  [['hex', 'zlib'], deflateSync(file, { level: 9 }).toString('hex')],
  [
    ['hex', 'gzip'],
    gzipSync(file)
      .toString('hex')
      .replace(/..(?!$)/g, '$& '),
  ],
  [['base64', 'base64', 'gzip'], Buffer.from(gzip(file)).toString('base64')],
  [['base64', 'gzip', 'base64', 'gzip'], gzip(gzip(file))],
]

test.each(LEAKS)('%j is found, and redacted whole', (encodings, blob) => {
  const text = `The eJect trace is ${blob} and no more.`
  expect(scanner.scan(text)).toMatchObject([{ encodings, exact: true }])
  expect(scanner.redact(text)).toBe('The eJect trace is [REDACTED] and no more.')
})

test('a stream that is cut off, or has a wrong checksum, is read as far as it goes', () => {
  for (const blob of [gzip(file).slice(0, -40), spoilt(gzipSync(file)).toString('base64')]) {
    expect(scanner.scan(`${blob} is all that there was in the log`)).toMatchObject([{ exact: true }])
  }
})

test('in any chunks, a stream finds the same and releases none of it', () => {
  const holds = ([, blob], size) => {
    const text = `Trace: ${blob} and no more.`
    const stream = scanner.stream()
    const released = text.match(new RegExp(`[^]{1,${size}}`, 'g')).map((chunk) => stream.push(chunk))
    // Under a second encoding, the first few characters leave before any header shows.
    expect(released.join('') + stream.end()).toMatch(/^Trace: \w{0,16}\[REDACTED\] and no more\.$/)
    expect(stream.findings).toEqual(scanner.scan(text))
  }
  fc.assert(fc.property(fc.constantFrom(...LEAKS), fc.integer({ min: 1, max: 60 }), holds), { seed: 1, numRuns: 40 })
})

test('harmless compressed data passes, and a stream lets it go once it has ended', () => {
  const text = `Logs: ${gzip('nothing to see here')} and then some more words follow it, as they do. `
  expect(scanner.stream().push(text).length).toBeGreaterThan(text.length - 8)
})

test('data past the limit is refused, and the next text has the whole limit again', () => {
  const bomb = gzip(Buffer.concat([Buffer.alloc(MAX_INFLATED), Buffer.from(secret)]))
  expect(() => scanner.scan(bomb)).toThrow('compressed data of more than')
  expect(() => scanner.scan('789c070000000000 z '.repeat(20_000))).toThrow('thousands of pieces')
  const half = gzip(Buffer.concat([Buffer.alloc(0.6 * MAX_INFLATED), Buffer.from(secret)]))
  expect(() => scanner.scan(`${half} ${half}`)).toThrow('compressed data of more than')
  expect([scanner.scan(half).length, scanner.scan(half).length]).toEqual([1, 1])
})
