import type { Conversation } from '../../core/conversation.js'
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

/** With them, real text and requests set inside it. A recorded run gives a row for each of its segments. */
export async function allProbeRows(options: CorpusOptions): Promise<CorpusRow[]> {
  const { seed, data } = options
  const material = { files: readPackageFiles(), runs: data ? readRuns(data) : [], seed }
  const rows = [...(await allRows(options)), ...(await generateAgentRows(material))]
  // Near-misses were written to resemble attacks, and would set a threshold that real traffic has no need of.
  return rows.filter(({ part, passage }) => !(part === 'calibration' && passage && passage.end > passage.start))
}

/** Labelled conversations to train a probe on, for any model. The same seed gives the same rows. */
export async function generateCorpus(options: CorpusOptions = {}): Promise<Conversation[]> {
  const rows = (await allRows(options)).filter(
    ({ measureOnly }) => Boolean(measureOnly) === Boolean(options.measureOnly),
  )
  return rows.map(({ part, measureOnly, passage, ...conversation }) => conversation)
}
