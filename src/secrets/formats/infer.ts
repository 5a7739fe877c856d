import { commonPrefixLength } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { isMadeOf } from './alphabets.js'
import { CHECKSUM_LENGTH, checksumOf } from './checksum.js'
import { defineFormat, type FormatSpec, NAMED_ALPHABETS, type PartSpec } from './file.js'
import { MAX_TOKEN_LENGTH } from './template.js'

/** With fewer, characters agree by chance and would be written into the format as fixed text. */
export const FEWEST_SAMPLES = 8

/** Shorter agreements inside a token are more likely a clock or a counter than a marker. */
const SHORTEST_MARKER = 3

const sharedStart = (texts: string[]): string =>
  texts.reduce((shared, text) => shared.slice(0, commonPrefixLength(shared, text)))

const reversed = (text: string): string => [...text].reverse().join('')

function runOf(texts: string[]): PartSpec {
  const seen = [...new Set(texts.join(''))].sort().join('')
  const [name, named] = Object.entries(NAMED_ALPHABETS).find(([, alphabet]) => isMadeOf(seen, alphabet)) ?? []
  // A character that is missing from this many is not in the alphabet.
  const isNarrower = named && seen.length < named.length && texts.join('').length > 20 * named.length
  const listed = `[${seen.replace(/[-^]/g, '')}${seen.includes('^') ? '^' : ''}${seen.includes('-') ? '-' : ''}]`
  const lengths = texts.map((text) => text.length).sort((a, b) => a - b)
  const [least, most] = [lengths[0], lengths[lengths.length - 1]]
  return { alphabet: name && !isNarrower ? name : listed, length: least === most ? least : [least, most] }
}

/** Texts of one length: separators and markers are the columns in which all agree. */
function columnsOf(texts: string[]): PartSpec[] {
  const agreed = [...texts[0]].map((character, at) => (texts.every((text) => text[at] === character) ? character : ' '))
  const marks = agreed.join('').replace(/\S+/g, (fixed) => {
    return fixed.length >= SHORTEST_MARKER || /[\W_]/.test(fixed) ? fixed : ' '.repeat(fixed.length)
  })
  return [...marks.matchAll(/\S+| +/g)].map(({ 0: mark, index }) =>
    mark.trim() ? mark : runOf(texts.map((text) => text.slice(index, index + mark.length))),
  )
}

function middleOf(texts: string[]): PartSpec[] {
  if (texts.every((text) => text.length === texts[0].length)) return columnsOf(texts)
  const separator = /[\W_]/.exec(texts[0])?.[0] ?? ' '
  const cuts = texts.map((text) => text.indexOf(separator))
  if (cuts.some((cut, row) => cut < 1 || cut === texts[row].length - 1)) return [runOf(texts)]
  const [left, right] = [
    texts.map((text, row) => text.slice(0, cuts[row])),
    texts.map((text, row) => text.slice(cuts[row] + 1)),
  ]
  const parts = [...middleOf(left), separator, ...middleOf(right)]
  const varying = parts.filter((part) => typeof part !== 'string' && Array.isArray(part.length))
  return varying.length > 1 ? [runOf(texts)] : parts
}

/**
 * The format that some samples share. This is not differentially private: the result shows the text that all samples
 * have in common, their lengths and their characters.
 */
export function inferFormat(samples: readonly string[], name: string): FormatSpec {
  const distinct = [...new Set(samples)]
  if (distinct.length < FEWEST_SAMPLES) {
    throw new TriplineError(
      'too-few-rows',
      `a format takes ${FEWEST_SAMPLES} different samples, not ${distinct.length}`,
    )
  }
  const unfit = samples.findIndex((sample) => sample.length > MAX_TOKEN_LENGTH || !/^[!-~]+$/.test(sample))
  if (unfit >= 0) {
    const rule = `printable ASCII with no spaces, up to ${MAX_TOKEN_LENGTH} characters`
    throw new TriplineError('bad-input', `sample ${unfit + 1}: expected ${rule}`)
  }
  const prefix = sharedStart(distinct.map((sample) => sample.slice(0, -1)))
  const rests = distinct.map((sample) => sample.slice(prefix.length))
  const suffix = reversed(sharedStart(rests.map((rest) => reversed(rest.slice(1)))))
  const middles = rests.map((rest) => rest.slice(0, rest.length - suffix.length))
  const bodies = middles.map((middle) => middle.slice(0, -CHECKSUM_LENGTH))
  const isSealed = middles.every((middle, row) => middle === bodies[row] + checksumOf(bodies[row]))
  const middle: PartSpec[] = isSealed ? [runOf(bodies), { checksum: 'crc32-base62' }] : middleOf(middles)
  const spec = { name, parts: [prefix, ...middle, suffix].filter(Boolean) }
  defineFormat(spec, 'the inferred format')
  return spec
}
