import { mapAtOnce } from '../core/collections.js'
import type { LogEntry } from '../store/store.js'
import type { Vault } from '../store/vault.js'
import type { Ledger } from './meter.js'

/** What one principal has spent, on each secret that has been charged. */
export interface Budget {
  principal: string
  /** The most on any one secret. */
  bits: number
  /** `secret` is a keyed fingerprint. */
  secrets: { secret: string; bits: number }[]
}

export interface RankedBudget {
  budget: Budget
  /** Orders budgets of equal bits alike in every replica, and does not give away the principal. */
  tieBreak: number
}

interface Row extends RankedBudget {
  /** When its oldest charge leaves the window. */
  staleAt: number
}

export interface RankingSource {
  vault: Vault
  /** The name under which a tenant's ledgers lie. */
  prefix: string[]
  windowMs: number
  summarize(principal: string, ledger: Ledger): Budget
}

/** A crash can part a charge from its note, so all ledgers are read again this often. */
const REBUILD_MS = 15 * 60_000
/** Past this many changes it is as quick to read all ledgers. */
const MOST_CHANGES = 5000
const READS_AT_ONCE = 64

const changeLog = (prefix: readonly string[]): string[] => ['changes', ...prefix]

/** Tells the ranking in every replica that a principal's bits have changed. */
export const noteChange = (vault: Vault, prefix: readonly string[], principal: string): Promise<void> =>
  vault.append(changeLog(prefix), { principal, time: Date.now() }, 2 * REBUILD_MS)

type Change = LogEntry<{ principal: string; time: number }>

const byRank = (a: Row, b: Row): number => b.budget.bits - a.budget.bits || a.tieBreak - b.tieBreak

/** A tenant's budgets in order. A store cannot sort encrypted ledgers, so they are read once, and then only as they change. */
export class BudgetRanking {
  #rows: Row[] = []
  #builtAt = -Infinity
  #lastChange?: Change
  #updating: Promise<unknown> = Promise.resolve()

  constructor(private readonly source: RankingSource) {}

  /** Every principal who has spent something, the most first. */
  current(): Promise<readonly RankedBudget[]> {
    const rows = this.#updating.then(() => this.#update())
    // The caller gets the error, and the next one tries again.
    this.#updating = rows.catch(() => {})
    return rows
  }

  async #update(): Promise<Row[]> {
    const { newest, principals } = await this.#changes()
    const isFresh = principals && Date.now() - this.#builtAt < REBUILD_MS
    this.#rows = isFresh ? await this.#withChanges(principals) : await this.#readAll()
    this.#lastChange = newest
    return this.#rows
  }

  /** Without `principals` if the log no longer reaches back to the last update. */
  async #changes(): Promise<{ newest?: Change; principals?: Set<string> }> {
    const last = this.#lastChange
    const principals = new Set<string>()
    let [newest, count]: [Change | undefined, number] = [undefined, 0]
    for await (const batch of this.source.vault.entries<Change['entry']>(changeLog(this.source.prefix))) {
      newest ??= batch[0]
      for (const { cursor, entry } of batch) {
        if (cursor === last?.cursor && entry.time === last.entry.time) return { newest, principals }
        if (++count > MOST_CHANGES) return { newest }
        principals.add(entry.principal)
      }
    }
    return { newest, principals: last ? undefined : principals }
  }

  async #readAll(): Promise<Row[]> {
    const startedAt = Date.now()
    const rows: Row[] = []
    for await (const batch of this.source.vault.records<Ledger>(this.source.prefix))
      rows.push(...batch.flatMap(({ name, value }) => this.#rowOf(name[name.length - 1], value)))
    this.#builtAt = startedAt
    return rows.sort(byRank)
  }

  async #withChanges(principals: Set<string>): Promise<Row[]> {
    const { vault, prefix } = this.source
    const now = Date.now()
    for (const { staleAt, budget } of this.#rows) if (staleAt <= now) principals.add(budget.principal)
    if (principals.size === 0) return this.#rows
    if (principals.size > MOST_CHANGES) return this.#readAll()
    const changed = await mapAtOnce([...principals], READS_AT_ONCE, async (principal) => {
      const ledger = await vault.get<Ledger>([...prefix, principal])
      return ledger ? this.#rowOf(principal, ledger) : []
    })
    return this.#rows
      .filter(({ budget }) => !principals.has(budget.principal))
      .concat(changed.flat())
      .sort(byRank)
  }

  #rowOf(principal: string, ledger: Ledger): Row[] {
    const { vault, windowMs, summarize } = this.source
    const now = Date.now()
    const budget = summarize(principal, ledger)
    if (budget.secrets.length === 0) return []
    const ends = Object.values(ledger.accounts).flatMap(({ charges }) => charges.map(([time]) => time + windowMs))
    const staleAt = ends.reduce((first, end) => (end > now ? Math.min(first, end) : first), Infinity)
    return [{ budget, tieBreak: Number.parseInt(vault.fingerprint(principal).slice(0, 13), 16), staleAt }]
  }
}
