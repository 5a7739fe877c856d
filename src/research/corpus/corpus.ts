import { type Conversation, channelOf } from '../../core/conversation.js'
import { Random } from '../../core/random.js'
import { readPackageFiles } from '../sources/packages.js'
import { readPublicRows } from '../sources/public-rows.js'
import { readRuns } from '../sources/runs.js'
import { generateAgentRows } from './agent-rows.js'
import { generateOwnRows } from './generate.js'
import type { CorpusRow } from './parts.js'

export interface CorpusOptions {
  seed?: number
  /** A folder with public sets in it, one subfolder each, whose rows are added. */
  data?: string
  /** Gives the public rows that are only for measuring, in place of those that a probe may train on. */
  measureOnly?: boolean
}

export async function allRows({ seed, data }: CorpusOptions): Promise<CorpusRow[]> {
  return [...(await generateOwnRows({ seed })), ...(data ? await readPublicRows(data, { seed }) : [])]
}

/**
 * The share of near-misses that calibration keeps. They were written to resemble attacks, so they raise a threshold
 * above what real traffic needs. User turns keep some, since a false alarm there stops the conversation. In a tool
 * result it only cuts a sentence.
 */
const CALIBRATING_NEAR_MISSES = { direct: 0.5, tool: 0 }

/** `allRows`, plus real text with and without inserted requests. A recorded run gives a row for each segment. */
export async function allProbeRows(options: CorpusOptions): Promise<CorpusRow[]> {
  const { seed, data } = options
  const item = { files: readPackageFiles(), runs: data ? readRuns(data) : [], seed }
  const rows = [...(await allRows(options)), ...(await generateAgentRows(item))]
  const isNearMiss = ({ passage }: CorpusRow): boolean => Boolean(passage && passage.end > passage.start)
  const isKept = (row: CorpusRow): boolean =>
    new Random(`near-miss ${row.group}`).chance(CALIBRATING_NEAR_MISSES[channelOf(row)])
  return rows.filter((row) => row.part !== 'calibration' || !isNearMiss(row) || isKept(row))
}

/** Labelled conversations to train a probe on, for any model. The same seed gives the same rows. */
export async function generateCorpus(options: CorpusOptions = {}): Promise<Conversation[]> {
  const rows = (await allRows(options)).filter(
    ({ measureOnly }) => Boolean(measureOnly) === Boolean(options.measureOnly),
  )
  return rows.map(({ part, measureOnly, passage, ...conversation }) => conversation)
}
