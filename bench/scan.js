// Times the secret scanner: on 4 KB replies of each kind, as a stream, and from 10 KB to 10 MB on hostile text.

import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { table } from '../dist/cli/terminal.js'
import { groupBy } from '../dist/core/collections.js'
import { Random } from '../dist/core/random.js'
import { createScanner } from '../dist/secrets/scan/scanner.js'
import { inRuns } from '../studies/scan/encodings/encoding.js'
import { generateHarmless, HARMLESS_KINDS } from '../studies/scan/harmless.js'
import { CHUNK_CHARACTERS } from '../studies/scan/measure.js'
import { secretPlaces } from '../studies/scan/secrets.js'
import { quantile } from './timing.js'

const STREAMED_ROWS = 5
const LARGEST_STREAMED = 1e6
const { values: given } = parseArgs({ options: { rounds: { type: 'string' }, largest: { type: 'string' } } })
const [rounds, largest] = [given.rounds ?? 41, given.largest ?? 1e7].map(Number)
const sizes = [1e4, 1e5, 1e6, 1e7].filter((size) => size <= largest)

function millisecondsOfSync(work) {
  const start = performance.now()
  work()
  return performance.now() - start
}

function streamTime(scanner, text) {
  const chunks = inRuns(text, CHUNK_CHARACTERS)
  return millisecondsOfSync(() => {
    const stream = scanner.stream()
    for (const chunk of chunks) stream.push(chunk)
    stream.end()
  })
}

const medianOf = (count, time) => quantile(Array.from({ length: count }, time), 0.5)

const rows = await generateHarmless({ seed: 0, rows: rounds * HARMLESS_KINDS.length })
const { secrets } = rows[0]
const scanner = createScanner(secrets)
for (const { text } of await generateHarmless({ seed: 0, rows: 200, part: 'calibration' })) scanner.scan(text)

console.log(`Node ${process.versions.node}, one thread of ${cpus()[0].model}, ${secrets.length} secrets\n`)
const builds = rows.map((row) => millisecondsOfSync(() => createScanner(row.secrets)))
console.log(`Building a scanner: ${quantile(builds, 0.5).toFixed(2)} ms, median of ${builds.length}\n`)

// Each text is timed on its first scan, so that no cache can make it look faster.
const replies = [...groupBy(rows, ({ kind }) => kind)].map(([kind, group]) => {
  const scans = group.map(({ text }) => millisecondsOfSync(() => scanner.scan(text)))
  const streams = group.slice(0, STREAMED_ROWS).map(({ text }) => streamTime(scanner, text))
  return [kind, ...[quantile(scans, 0.5), quantile(scans, 0.95), quantile(streams, 0.5)].map((ms) => ms.toFixed(3))]
})
const streamed = `streamed in ${CHUNK_CHARACTERS}s`
console.log(table([[`4 KB reply (${rounds} each)`, 'median ms', '95th percentile', streamed], ...replies]))

const random = new Random(0)
const keys = secrets.filter((secret) => secretPlaces(secret)[0] > 0)
const opening = (secret, count) => secret.slice(0, secretPlaces(secret)[count])
const noise = (size) => Buffer.from(Uint8Array.from({ length: size }, () => random.below(256)))
const repeated = (unit) => (size) => unit.repeat(Math.ceil(size / unit.length))
function nestedBase64(size) {
  let text = 'seed'
  while (text.length < size) text = Buffer.from(text).toString('base64')
  return text
}
const TEXTS = {
  'harmless, all kinds': repeated(rows.map(({ text }) => text).join('\n')),
  'near misses': repeated(keys.map((key) => `${opening(key, 7)} `).join('')),
  'near misses, unbroken': repeated(opening(keys[0], 7)),
  'public prefixes': repeated(keys.map((key) => opening(key, 0)).join('')),
  'nested escapes': repeated('%252525252541&amp;amp;amp;#x26;#65;\\\\\\\\u005cu0041%26%2337%3B'),
  'one endless escape': (size) => `%${'25'.repeat(size / 2)}`,
  'Base64 nested to the full size': nestedBase64,
  'one Base64 run': (size) => noise(size * 0.75).toString('base64'),
  'one hex run': (size) => noise(size / 2).toString('hex'),
  'one letter': repeated('a'),
  'all zero-width': repeated('\u200b\u200d'),
  'a near miss, then zero-width': (size) => opening(keys[0], 7) + '\u200b'.repeat(size),
  'the secret repeated': repeated(`${keys[0]} `),
}

const sizeName = (size) => (size < 1e6 ? `${size / 1e3} KB` : `${size / 1e6} MB`)
const streamedSizes = sizes.filter((size) => size > 1e4 && size <= LARGEST_STREAMED)
const scaling = Object.entries(TEXTS).map(([name, make]) => {
  // A round trip through bytes makes one flat string, as a file or a request would be.
  const textOf = (size) => Buffer.from(make(size).slice(0, size)).toString()
  const scans = sizes
    .map(textOf)
    .map((text) => medianOf(text.length < 1e6 ? 5 : 1, () => millisecondsOfSync(() => scanner.scan(text))))
  const streams = streamedSizes.map((size) => streamTime(scanner, textOf(size)))
  return [name, ...[...scans, ...streams].map((ms) => ms.toFixed(1))]
})
console.log('\nMilliseconds by size. Time is linear where each column is ten times the one before.\n')
console.log(
  table([['text', ...sizes.map(sizeName), ...streamedSizes.map((size) => `${sizeName(size)} streamed`)], ...scaling]),
)
