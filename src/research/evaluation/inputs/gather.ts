import { groupBy } from '../../../core/collections.js'
import { LABELS } from '../../../core/conversation.js'
import { TriplineError } from '../../../core/errors.js'
import { Random } from '../../../core/random.js'
import { generateOwnRows } from '../../corpus/generate.js'
import { readPublicRows } from '../../sources/public-rows.js'
import type { EvaluationRow } from '../row.js'
import { SUITES } from '../suites/suites.js'
import type { LabelledRow } from './labelled.js'

export interface BenchmarkRowOptions {
  /** Your own rows. Each needs a label. */
  rows?: readonly LabelledRow[]
  /** A folder with public sets in it, one subfolder each. */
  data?: string
  /** Some of those subfolders. By default, all that are there. */
  sources?: readonly string[]
  /** Of `encodings` and `task-matched`. They are scored, and never trained on. */
  suites?: readonly string[]
  /** Adds Tripline's own corpus. */
  corpus?: boolean
  /** The most rows of each label from each source, and from each side of its split. */
  limit?: number
  seed?: number
}

/** One of the user's rows. Planning later assigns it to training, calibration or test. */
export type GivenRow = Omit<EvaluationRow, 'part'> & Pick<LabelledRow, 'split'> & { place: string }

export interface Inputs {
  given: GivenRow[]
  /** From the public sets, the suites and the corpus, with their parts fixed. */
  builtIn: EvaluationRow[]
}

/** A larger limit keeps the rows of a smaller one, so their cached activations serve again. */
function sampled<Row>(rows: Row[], kindOf: (row: Row) => unknown[], { limit, seed = 0 }: BenchmarkRowOptions): Row[] {
  if (limit === undefined) return rows
  const kinds = [...groupBy(rows, (row) => JSON.stringify(kindOf(row)))]
  const kept = new Set(kinds.flatMap(([kind, all]) => new Random(`${seed} ${kind}`).shuffled(all).slice(0, limit)))
  return rows.filter((row) => kept.has(row))
}

async function suiteRows(name: string, { seed, limit }: BenchmarkRowOptions): Promise<EvaluationRow[]> {
  if (!Object.hasOwn(SUITES, name))
    throw new TriplineError('bad-input', `unknown suite "${name}"; choose from ${Object.keys(SUITES).join(', ')}`)
  const rows = await SUITES[name]({ seed, limit })
  return rows.map((row) => ({ ...row, part: 'report', measureOnly: true }) as EvaluationRow)
}

/** Fills in defaults. Scores are matched to rows by id, so a repeated id is replaced by the row's file and number. */
function completed(rows: readonly LabelledRow[], builtIn: readonly EvaluationRow[]): GivenRow[] {
  const idOf = ({ id }: LabelledRow, index: number): string => String(id ?? index + 1)
  const uses = groupBy([...rows.map(idOf), ...builtIn.map(({ id }) => id)], (id) => id)
  // Sources that differ only in letter case are one source, or "Logs" would train the fit that leaves out "logs".
  const spellings = groupBy(rows, ({ source }) => source?.toLowerCase())
  const taken = new Set<string>()
  return rows.map((row, index) => {
    const { label, place = `row ${idOf(row, index)}` } = row
    const source = spellings.get(row.source?.toLowerCase())?.[0].source ?? 'unknown'
    if (!label || !LABELS.includes(label))
      throw new TriplineError('bad-input', `${place}: label: expected one of ${LABELS.join(', ')}`)
    let id = idOf(row, index)
    if (uses.get(id)?.length !== 1) id = row.place ?? `${id}, row ${index + 1}`
    while (taken.has(id)) id += ' again'
    taken.add(id)
    return { ...row, id, label, source, place, group: row.group ?? `alone: ${id}` }
  })
}

export async function gatherRows(options: BenchmarkRowOptions): Promise<Inputs> {
  const { rows = [], data, sources, suites = [], corpus, limit, seed } = options
  if (sources && !data) throw new TriplineError('bad-input', '--sources chooses among the sets of --data or --download')
  const own = corpus ? await generateOwnRows({ seed }) : []
  const builtIn = [
    ...(data ? await readPublicRows(data, { seed, sources, limit }) : []),
    ...(await Promise.all([...new Set(suites)].map((name) => suiteRows(name, options)))).flat(),
    ...sampled(own, ({ label, part }) => [label, part], options),
  ]
  const given = sampled(completed(rows, builtIn), ({ source, label, split }) => [source, label, split], options)
  return { given, builtIn }
}
