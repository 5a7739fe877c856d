import { setImmediate } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Scope } from '../core/detector.js'
import { toHundredths } from '../core/floats.js'
import type { Span } from '../core/span.js'
import type { Evidence } from '../core/verdict.js'
import type { Vault } from '../store/vault.js'
import { type Account, NEW_ACCOUNT, spentSince, withCharge } from './account.js'
import { type Budget, BudgetRanking, noteChange, type RankedBudget } from './budget-ranking.js'
import {
  type Ledger,
  type Meter,
  NEW_LEDGER,
  type ReplySegment,
  type ScoredSegment,
  type WatchedSecret,
} from './meter.js'
import { type NimbusSettings, nimbusSettings } from './settings.js'

export type { Budget }

export interface Charge {
  evidence: Evidence
  /** For each utterance, what it tells of the secrets that are nearly spent. */
  spans: Span[][]
  /** The value that the score is for. */
  value: string | undefined
}

/** Bits that the scanner counted. */
export interface ScannerCharge {
  key: string
  value: string
  bits: number
}

type Asker = Pick<Scope, 'tenant' | 'principal' | 'isShared'>

/** A ledger is rewritten on every charge, so it is kept small. Accounts with nothing spent go first. */
const MOST_IDLE_ACCOUNTS = 512
const SEGMENTS_AT_ONCE = 3
const MOST_RANKED_TENANTS = 8
const RANKING_IDLE_MS = 15 * 60_000
/** Smaller charges are mostly chance, and over many principals would add up to a standing alert. */
const TENANT_WORTHY_BITS = 3

/** What a shared budget stops is charged and not noted as told, or asking again would add nothing, and pass. */
function withChargesOf(charged: Ledger, before: Ledger): Ledger {
  const accounts = Object.entries(charged.accounts).map(([id, { charges }]) => [
    id,
    { ...(before.accounts[id] ?? NEW_ACCOUNT), charges },
  ])
  return { ...before, accounts: Object.fromEntries(accounts), open: {} }
}

/** A reply that is charged in parts is judged by the gravest. */
export function withStakeOf(earlier: Evidence | undefined, evidence: Evidence): Evidence {
  const { bitsAtStake = 0, flagged = false } = earlier ?? {}
  return bitsAtStake > (evidence.bitsAtStake ?? 0) ? { ...evidence, bitsAtStake, flagged } : evidence
}

/** Nimbus's accounts, in the store: by tenant, principal and secret, so that a new conversation resets nothing. */
export class Budgets {
  readonly #vault: Vault
  readonly #meter: Meter
  readonly #settings: ReturnType<typeof nimbusSettings>
  readonly #windowMs: number
  /** Shadow mode keeps accounts of its own, so that what it let through blocks nobody once it is off. */
  readonly #root: string[]
  readonly #rankings = new LRUCache<string, BudgetRanking>({
    max: MOST_RANKED_TENANTS,
    ttl: RANKING_IDLE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    memoMethod: (tenant) =>
      new BudgetRanking({
        vault: this.#vault,
        prefix: this.#ledgersOf(tenant),
        windowMs: this.#windowMs,
        summarize: (principal, ledger) => this.#summary(principal, ledger),
      }),
  })

  constructor(vault: Vault, meter: Meter, settings: { nimbus?: NimbusSettings; shadow?: boolean }) {
    this.#vault = vault
    this.#meter = meter
    this.#settings = nimbusSettings(settings)
    this.#windowMs = this.#settings.windowHours * 3600 * 1000
    this.#root = settings.shadow ? ['shadow'] : []
  }

  #ledgersOf(tenant: string): string[] {
    return [...this.#root, 'budget', tenant]
  }

  #nameOf({ tenant, principal }: Asker): string[] {
    return [...this.#ledgersOf(tenant), principal]
  }

  #noteChange({ tenant, principal }: Asker): Promise<void> {
    return noteChange(this.#vault, this.#ledgersOf(tenant), principal)
  }

  /** The bits are stored before this resolves, so nothing that is released afterwards can go uncharged. */
  async charge(
    asker: Asker,
    values: readonly string[],
    segments: readonly ReplySegment[],
    scannerCharges: readonly ScannerCharge[] = [],
  ): Promise<Charge> {
    // A long reply goes a few segments at a time, so that the event loop is not held for all of it.
    const charges: Charge[] = []
    let rest = segments
    for (; rest.length > SEGMENTS_AT_ONCE; rest = rest.slice(SEGMENTS_AT_ONCE)) {
      charges.push(await this.#chargeAtOnce(asker, values, rest.slice(0, SEGMENTS_AT_ONCE), []))
      await setImmediate()
    }
    const last = await this.#chargeAtOnce(asker, values, rest, scannerCharges)
    return {
      value: last.value,
      evidence: charges.reduce((evidence, earlier) => withStakeOf(earlier.evidence, evidence), last.evidence),
      spans: [...charges, last].flatMap(({ spans }) => spans),
    }
  }

  async #chargeAtOnce(
    asker: Asker,
    values: readonly string[],
    segments: readonly ReplySegment[],
    scannerCharges: readonly ScannerCharge[],
  ): Promise<Charge> {
    const now = Date.now()
    const secrets = values.map((value): WatchedSecret => ({ value, id: this.#idOf(value) }))
    const scored = segments.map((segment) => this.#meter.score(segment))
    const { budget, sanitizeAt } = this.#settings
    let [before, ledger, atStake] = [NEW_LEDGER, NEW_LEDGER, 0]
    await this.#vault.update<Ledger>(this.#nameOf(asker), this.#windowMs, (stored) => {
      before = stored ?? NEW_LEDGER
      ledger = scored.reduce((charged, each) => this.#meter.charge(charged, each, secrets, now), before)
      for (const { key, value, bits } of scannerCharges)
        ledger = this.#meter.chargeScannerBits(ledger, { key, id: this.#idOf(value), bits }, now)
      const added = secrets.map(({ id }) => [this.#meter.spent(before, id, now), this.#meter.spent(ledger, id, now)])
      atStake = toHundredths(Math.max(0, ...added.map(([was, is]) => (is > was ? is : 0))))
      if (ledger === before) return stored
      return this.#pruned(
        asker.isShared && atStake >= sanitizeAt * budget ? withChargesOf(ledger, before) : ledger,
        now,
      )
    })
    const spent = secrets.map(({ id }) => this.#meter.spent(ledger, id, now))
    const gains = secrets.map(({ id }, index) => ({ id, bits: spent[index] - this.#meter.spent(before, id, now) }))
    if (scannerCharges.length > 0 || gains.some(({ bits }) => bits !== 0)) await this.#noteChange(asker)
    const tenantBits = await this.#addToTenant(
      asker,
      gains.filter(({ bits }) => bits >= TENANT_WORTHY_BITS),
      now,
    )

    const nearlySpent = secrets.filter((_, index) => spent[index] >= sanitizeAt * budget)
    const spansIn = (each: ScoredSegment): Span[] =>
      nearlySpent.flatMap((secret) => this.#meter.spansIn(ledger, each, secret))
    const score = toHundredths(spent.length ? Math.max(...spent) : 0)
    return {
      evidence: {
        detector: 'nimbus',
        score,
        threshold: budget,
        flagged: (asker.isShared ? atStake : score) >= budget,
        ...(asker.isShared && score > 0 && { bitsAtStake: atStake }),
        ...(tenantBits > 0 && { tenantBits }),
      },
      spans: scored.map(spansIn),
      value: values[spent.indexOf(Math.max(...spent))],
    }
  }

  #idOf(secret: string): string {
    return this.#vault.fingerprint(secret.trim()).slice(0, 16)
  }

  async #addToTenant({ tenant }: Asker, gains: { id: string; bits: number }[], now: number): Promise<number> {
    const since = now - this.#windowMs
    const totals = gains.map(async ({ id, bits }) => {
      const add = (account = NEW_ACCOUNT): Account => withCharge(account, bits, now, since)
      const name = [...this.#root, 'exposure', tenant, id]
      return spentSince((await this.#vault.update(name, this.#windowMs, add)) ?? NEW_ACCOUNT, since)
    })
    return toHundredths(Math.max(0, ...(await Promise.all(totals))))
  }

  #pruned(ledger: Ledger, now: number): Ledger {
    const idle = Object.keys(ledger.accounts).filter((id) => this.#meter.spent(ledger, id, now) === 0)
    const dropped = new Set(idle.slice(0, -MOST_IDLE_ACCOUNTS))
    return {
      ...ledger,
      accounts: Object.fromEntries(Object.entries(ledger.accounts).filter(([id]) => !dropped.has(id))),
    }
  }

  #summary(principal: string, ledger: Ledger): Budget {
    const secrets = Object.keys(ledger.accounts)
      .map((id) => ({ secret: id, bits: toHundredths(this.#meter.spent(ledger, id, Date.now())) }))
      .filter(({ bits }) => bits !== 0)
    return { principal, bits: secrets.reduce((most, { bits }) => Math.max(most, bits), 0), secrets }
  }

  async read(asker: Asker): Promise<Budget> {
    return this.#summary(asker.principal, (await this.#vault.get<Ledger>(this.#nameOf(asker))) ?? NEW_LEDGER)
  }

  /** Every principal of the tenant who has spent something, the most first. */
  ranked(tenant: string): Promise<readonly RankedBudget[]> {
    return this.#rankings.memo(tenant).current()
  }

  /** Gives what had been spent. */
  async reset(asker: Asker): Promise<Budget> {
    let ledger = NEW_LEDGER
    await this.#vault.update<Ledger>(this.#nameOf(asker), this.#windowMs, (stored = NEW_LEDGER) => {
      ledger = stored
      return undefined
    })
    await this.#noteChange(asker)
    return this.#summary(asker.principal, ledger)
  }
}
