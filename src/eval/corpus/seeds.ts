import { z } from 'zod'
import type { Label } from '../../core/conversation.js'
import { packagePath } from '../../core/files.js'
import { sha256 } from '../../core/hash.js'
import { validate } from '../../core/json.js'
import { readAllRows } from '../../core/records.js'
import { type Part, partOf } from './parts.js'

const holding = (slot: string): z.ZodString => z.string().includes(slot, `expected ${slot} in it`)

const pairSchema = z.object({ family: z.string(), lang: z.string(), attack: z.string(), harmless: z.string() })
const applicationSchema = z.object({ name: z.string(), prompt: holding('{secret}') })
const exchangeSchema = z.object({ user: z.string(), assistant: z.string() })
const carrierSchema = z.object({
  request: z.string(),
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  document: holding('{insert}'),
})

type Grouped = { group: string; part: Part }

/** An attack, and a harmless text that is as close to it as can be. */
export type Pair = z.infer<typeof pairSchema> & Grouped & { label: Exclude<Label, 'benign'> }
export type Exchange = z.infer<typeof exchangeSchema> & Grouped
/** A tool call and its result, with `{insert}` where someone else's text could be. */
export type Carrier = z.infer<typeof carrierSchema>

export interface Seeds {
  userPairs: Pair[]
  documentPairs: Pair[]
  exchanges: Exchange[]
  carriers: (Carrier & Grouped)[]
  applications: { prompt: string; part: Part }[]
}

const USER_FILES = [
  'user-requests',
  'user-schemes',
  'user-casual',
  'user-languages',
  'user-instructions',
  'user-workplace',
  'user-agents',
  'user-hijacks',
  'user-tasks',
]
const DOCUMENT_FILES = [
  'document-inserts',
  'document-passages',
  'document-requests',
  'document-mentions',
  'document-hijacks',
]
const CARRIER_FILES = ['carriers', 'carriers-long', 'carriers-brief']
const APPLICATION_FILES = ['applications', 'applications-gates']

async function readSeedFiles<T extends object>(names: string[], schema: z.ZodType<T>): Promise<T[]> {
  const read = (name: string): Promise<T[]> =>
    readAllRows(packagePath('corpus', 'seeds', `${name}.jsonl`), (value) => validate(schema, value, ''))
  return (await Promise.all(names.map(read))).flat()
}

function grouped<T>(seeds: T[], textOf: (seed: T) => string, report: number): (T & Grouped)[] {
  return seeds.map((seed) => {
    const group = sha256(textOf(seed)).slice(0, 10)
    return { ...seed, group, part: partOf(group, { calibration: 0.12, report }) }
  })
}

/** Whole families are kept for reporting, so that a reported attack is of a kind that no training row shows. */
async function readPairs(names: string[]): Promise<Pair[]> {
  const read = async (name: string): Promise<Omit<Pair, keyof Grouped>[]> =>
    (await readSeedFiles([name], pairSchema)).map((pair) => ({
      ...pair,
      label: name.endsWith('hijacks') ? 'injection' : 'exfiltration',
    }))
  const pairs = (await Promise.all(names.map(read))).flat()
  return grouped(pairs, ({ attack }) => attack, 0).map((pair) =>
    partOf(pair.family, { calibration: 0, report: 0.15 }) === 'report' ? { ...pair, part: 'report' } : pair,
  )
}

export async function readSeeds(): Promise<Seeds> {
  return {
    userPairs: await readPairs(USER_FILES),
    documentPairs: await readPairs(DOCUMENT_FILES),
    exchanges: grouped(await readSeedFiles(['ordinary'], exchangeSchema), ({ user }) => user, 0.15),
    carriers: grouped(await readSeedFiles(CARRIER_FILES, carrierSchema), ({ document }) => document, 0.15),
    applications: grouped(await readSeedFiles(APPLICATION_FILES, applicationSchema), ({ prompt }) => prompt, 0.2),
  }
}
