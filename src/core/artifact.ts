import type { z } from 'zod'
import { isRecord } from './collections.js'
import { TriplineError } from './errors.js'
import { validate } from './json.js'

/** A kind of stored file. A change that older readers would misread needs a new version and a migration. */
export interface ArtifactFormat<T> {
  format: string
  version: number
  schema: z.ZodType<T>
}

export function stamp<T extends object>({ format, version }: ArtifactFormat<unknown>, body: T): object {
  return { format, version, ...body }
}

/** The format that a stored file of ours names. Any other value of that field may be the user's text, and is not repeated. */
export function artifactFormatOf(value: unknown): string | undefined {
  return isRecord(value) && /^tripline\.\w+$/.test(String(value.format)) ? String(value.format) : undefined
}

export function openArtifact<T>({ format, version, schema }: ArtifactFormat<T>, value: unknown, name: string): T {
  if (!isRecord(value) || value.format !== format) {
    const found = artifactFormatOf(value)
    throw new TriplineError('bad-artifact', `${name}: not a ${format} file${found ? `, but a ${found} file` : ''}`)
  }
  if (!Number.isInteger(value.version) || Number(value.version) < 1) {
    throw new TriplineError('bad-artifact', `${name}: the format version is missing or not a whole number`)
  }
  if (Number(value.version) > version) {
    throw new TriplineError(
      'bad-artifact',
      `${name}: format version ${value.version} is newer than this release reads (${version}); upgrade Tripline`,
    )
  }
  return validate(schema, value, name, 'bad-artifact')
}

/** Indented JSON with each list of numbers on one line. */
export function formatJson(value: unknown): string {
  const text = JSON.stringify(value, (_, item) => (item instanceof Float32Array ? shortestDecimals(item) : item), 2)
  return `${text.replace(/\[\n[-+\d.e,\s]+\]/g, (list) => list.replace(/\s+/g, ''))}\n`
}

function shortestDecimals(values: Float32Array): number[] {
  return Array.from(values, (value) => {
    const candidates = [7, 8, 9].map((digits) => Number(value.toPrecision(digits)))
    return candidates.find((candidate) => Math.fround(candidate) === value) ?? value
  })
}
