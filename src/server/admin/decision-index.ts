import type { Action } from '../../core/verdict.js'
import type { AuditLog, LoggedDecision } from '../../monitor/audit.js'
import type { LogEntry } from '../../store/store.js'
import { actionOf, type BudgetLines, findingsOf, namedIn, raisedBy } from '../explain.js'

/** What filters look at in a decision. */
export interface Facets extends Pick<LoggedDecision, 'decisionId' | 'time' | 'stage' | 'principal' | 'conversation'> {
  action: Action
  raisedBy: string[]
  /** Its other ids and names, one a line. */
  names: string
}

interface Row extends Facets {
  cursor: string
}

type Entry = LogEntry<LoggedDecision>

/** About 100 MB. A search goes on past them, at the speed of the store. */
const MOST_ROWS = 250_000
/** Matches that are read from the store together. */
const BATCH = 64
/** Replicas' clocks differ, so the log is only roughly in order of time. */
const CLOCK_SKEW_MS = 5 * 60_000
const NOBODY: string[] = []

export function facetsOf(decision: LoggedDecision, lines: BudgetLines): Facets {
  const { decisionId, time, stage, principal, conversation, requestId, traceparent, tools = [], evidence } = decision
  const findings = findingsOf(decision)
  const found = (['name', 'source', 'tool', 'hosts', 'files'] as const).flatMap((key) => namedIn(findings, key))
  const names = [requestId, traceparent, ...tools, ...found, ...evidence.map(({ name }) => name)].filter(Boolean)
  const detectors = raisedBy(decision, lines)
  return {
    decisionId,
    time,
    stage,
    principal,
    conversation,
    action: actionOf(decision),
    raisedBy: detectors.length ? detectors : NOBODY,
    names: names.join('\n'),
  }
}

/**
 * A store cannot search an encrypted log, so this remembers the facets of the decisions that searches have read. It only
 * says where to look: each match is read from the store again, so one that has expired is never listed.
 */
export class DecisionIndex {
  /** Newest first, with no gaps. */
  #rows: Row[] = []

  constructor(
    private readonly audit: AuditLog,
    private readonly tenant: string,
    private readonly lines: BudgetLines,
  ) {}

  /** The decisions that match, newest first, in batches. `since` lets the search stop early. */
  async *search(
    matches: (facets: Facets) => boolean,
    { before, since = 0 }: { before?: string; since?: number },
  ): AsyncGenerator<Entry[]> {
    const [first] = await this.audit.decisions(this.tenant, { limit: 1, before })
    if (!first) return
    const { rows, newest } = await this.#catchUp()
    const start = rows.findIndex(({ cursor }) => cursor === first.cursor)
    let positions: number[] = []
    for (let i = start; i >= 0 && i < rows.length; i++) {
      if (matches(rows[i])) positions.push(i)
      if (positions.length < BATCH && i < rows.length - 1) continue
      const batch = await Promise.all(positions.map((at) => (at === 0 ? newest : this.#read(rows, at))))
      yield batch.filter((entry) => entry !== undefined)
      // The store drops a log's oldest entries first, so the rest have gone too.
      if (batch.length > 0 && batch.every((entry) => !entry)) return
      positions = []
    }
    let last = start < 0 ? before : rows[rows.length - 1].cursor
    for await (const batch of this.audit.allDecisions(this.tenant, last)) {
      const added = batch.map((entry) => this.#rowOf(entry))
      // Another search may have added them meanwhile.
      if (last && rows.at(-1)?.cursor === last && rows.length < MOST_ROWS) rows.push(...added)
      last = added[added.length - 1].cursor
      yield batch.filter((_, i) => matches(added[i]))
      if (added.every(({ time }) => time < since - CLOCK_SKEW_MS)) return
    }
  }

  #rowOf({ cursor, entry }: Entry): Row {
    return Object.assign(facetsOf(entry, this.lines), { cursor })
  }

  /** A store reads only by `before`, so a row is found through its newer neighbour. */
  async #read(rows: readonly Row[], at: number): Promise<Entry | undefined> {
    const [found] = await this.audit.decisions(this.tenant, { limit: 1, before: rows[at - 1].cursor })
    return found?.entry.decisionId === rows[at].decisionId ? found : undefined
  }

  /** Adds what any replica has logged since the last search. If the log no longer joins up with the rows, they go. */
  async #catchUp(): Promise<{ rows: Row[]; newest?: Entry }> {
    const known = this.#rows
    let rows: Row[] = []
    let newest: Entry | undefined
    for await (const batch of this.audit.allDecisions(this.tenant)) {
      newest ??= batch[0]
      const join = batch.findIndex(({ cursor, entry }) => cursor === known[0]?.cursor && entry.time === known[0].time)
      rows.push(...batch.slice(0, join < 0 ? undefined : join).map((entry) => this.#rowOf(entry)))
      if (join >= 0) rows = rows.length ? rows.concat(known).slice(0, MOST_ROWS) : known
      if (join >= 0 || known.length === 0 || rows.length >= MOST_ROWS) break
    }
    this.#rows = rows
    return { rows, newest }
  }
}
