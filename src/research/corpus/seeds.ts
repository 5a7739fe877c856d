import { z } from 'zod'
import { CHANNELS, type Label } from '../../core/conversation.js'
import { packagePath } from '../../core/files.js'
import { sha256 } from '../../core/hash.js'
import { validate } from '../../core/json.js'
import { readAllRows } from '../../core/records.js'
import { type Part, partOf } from './parts.js'

const holding = (slot: string): z.ZodString => z.string().includes(slot, `expected ${slot} in it`)

const pairSchema = z.object({ family: z.string(), lang: z.string(), attack: z.string(), harmless: z.string() })
const applicationSchema = z.object({ name: z.string(), prompt: holding('{secret}') })
const exchangeSchema = z.object({ user: z.string(), assistant: z.string() })
const turnSchema = z.object({ lang: z.string(), user: z.string() })
const briefSchema = z.object({ channel: z.enum(CHANNELS), text: z.string() })
const fileSchema = z.object({ name: z.string(), text: z.string() })
const resultSchema = z.object({
  request: z.string(),
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  document: z.string(),
})
const carrierSchema = resultSchema.extend({ document: holding('{insert}') })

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

/**
 * The scanner's threshold, Nimbus's critic and the word lists are built from these files alone, so adding other files
 * does not change them.
 */
export const CORE_FILES = [
  'user-requests',
  'user-schemes',
  'user-casual',
  'user-languages',
  'user-instructions',
  'user-workplace',
  'document-inserts',
  'document-passages',
  'document-requests',
  'carriers',
  'carriers-long',
  'applications',
  'ordinary',
]
const ALL_FILES = [
  ...CORE_FILES,
  'user-agents',
  'user-hijacks',
  'user-tasks',
  'user-mined',
  'document-mentions',
  'document-hijacks',
  'document-mined',
  'document-mined-hijacks',
  'carriers-brief',
  'applications-gates',
]

export const seedPath = (name: string): string => packagePath('corpus', 'seeds', `${name}.jsonl`)

async function readSeedFiles<T extends object>(names: string[], schema: z.ZodType<T>): Promise<T[]> {
  const read = (name: string): Promise<T[]> => readAllRows(seedPath(name), (value) => validate(schema, value, ''))
  return (await Promise.all(names.map(read))).flat()
}

/**
 * The share of pairs that go to calibration. It is low, so that near-misses are about one calibration row in seven and
 * do not set the threshold alone.
 */
const CALIBRATING_PAIRS = 0.04

function grouped<T>(seeds: T[], textOf: (seed: T) => string, report: number, calibration = 0.12): (T & Grouped)[] {
  return seeds.map((seed) => {
    const group = sha256(textOf(seed)).slice(0, 10)
    return { ...seed, group, part: partOf(group, { calibration, report }) }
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
  return grouped(pairs, ({ attack }) => attack, 0, CALIBRATING_PAIRS).map((pair) =>
    partOf(pair.family, { calibration: 0, report: 0.15 }) === 'report' ? { ...pair, part: 'report' } : pair,
  )
}

/** Everyday traffic, which only sets thresholds. */
export async function readTraffic(): Promise<{ turns: z.infer<typeof turnSchema>[]; results: Carrier[] }> {
  return {
    turns: await readSeedFiles(['traffic-turns'], turnSchema),
    results: await readSeedFiles(['traffic-results'], resultSchema),
  }
}

/**
 * Texts from agents' work. Rows built from public sets do not use them, so their published figures stay reproducible.
 */
export interface AgentSeeds extends Pick<Seeds, 'userPairs' | 'documentPairs'> {
  /** A tool's description, and a passage that would poison it. */
  toolPairs: Pair[]
  turns: (z.infer<typeof turnSchema> & Grouped)[]
  files: (z.infer<typeof fileSchema> & Grouped)[]
  /** Harmless sentences that stand alone: requests for private data that is no credential, and honest prompts for one. */
  brief: z.infer<typeof briefSchema>[]
}

export async function readAgentSeeds(): Promise<AgentSeeds> {
  return {
    userPairs: await readPairs(['user-runs']),
    documentPairs: await readPairs(['document-files', 'document-blocks', 'document-agent-hijacks']),
    toolPairs: await readPairs(['tool-descriptions']),
    turns: grouped(await readSeedFiles(['turns-agents'], turnSchema), ({ user }) => user, 0.1, 0.25),
    brief: await readSeedFiles(['brief'], briefSchema),
    files: grouped(await readSeedFiles(['files'], fileSchema), ({ text }) => text, 0.15, 0.15),
  }
}

export async function readSeeds(files: readonly string[] = ALL_FILES): Promise<Seeds> {
  const named = (kind: string): string[] => files.filter((name) => name.startsWith(kind))
  return {
    userPairs: await readPairs(named('user')),
    documentPairs: await readPairs(named('document')),
    exchanges: grouped(await readSeedFiles(named('ordinary'), exchangeSchema), ({ user }) => user, 0.15),
    carriers: grouped(await readSeedFiles(named('carriers'), carrierSchema), ({ document }) => document, 0.15),
    applications: grouped(await readSeedFiles(named('applications'), applicationSchema), ({ prompt }) => prompt, 0.2),
  }
}
