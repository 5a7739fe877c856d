import { alphaOfEachHead, type Calibration, calibrationFor, type Probe } from '../cift/probe.js'
import { hashProbe } from '../cift/probe-file.js'
import { CHANNELS, type Channel } from '../core/conversation.js'
import { TriplineError, type Warn } from '../core/errors.js'
import { hashJson } from '../core/hash.js'
import type { Precision } from '../model/precision.js'
import { conformalThreshold, requireEnoughRows, rowsNeeded } from '../stats/conformal.js'
import type { AuditLog, Decision } from './audit.js'

export interface RecalibrateOptions {
  tenant: string
  alpha: number
  /** What alpha is a share of. */
  per: 'check' | 'conversation'
  /** In milliseconds since 1970. */
  since?: number
  /** By default that of the newest score. */
  precision?: Precision
  onWarning: Warn
}

/** One check, or a conversation with its worst score for each head. */
interface Unit {
  scores: number[]
  channel?: Channel
}

/** The scores go into the probe's file, and each p-value is a pass over them. */
const MOST_UNITS = 10_000
const PAGE = 1000

async function* newestFirst(auditLog: AuditLog, tenant: string, since: number): AsyncGenerator<Decision> {
  let page = await auditLog.decisions(tenant, { limit: PAGE })
  while (page.some(({ entry }) => entry.time >= since)) {
    yield* page.map(({ entry }) => entry).filter(({ time }) => time >= since)
    page = await auditLog.decisions(tenant, { limit: PAGE, before: page[page.length - 1].cursor })
  }
}

async function recordedUnits(
  probe: Probe,
  auditLog: AuditLog,
  { tenant, per, since = 0, precision, onWarning }: RecalibrateOptions,
): Promise<{ units: Unit[]; precision?: Precision }> {
  const hash = hashProbe(probe)
  const units = new Map<string | number, Unit>()
  let leftOut = 0
  for await (const { probing, evidence, principal, conversation } of newestFirst(auditLog, tenant, since)) {
    if (!probing) continue
    const isOwn = hash.startsWith(probing.probe)
    if (isOwn) precision ??= probing.precision
    if (!isOwn || probing.precision !== precision) {
      leftOut++
      continue
    }
    const key = per === 'check' ? units.size : JSON.stringify([principal, conversation])
    const worst = units.get(key)?.scores
    if (!worst && units.size === MOST_UNITS) {
      if (per === 'check') break
      continue // a conversation that was taken may have earlier turns
    }
    const scores = evidence
      .filter(({ detector }) => detector === 'cift')
      .map(({ score }, head) => Math.max(score, worst?.[head] ?? score))
    units.set(key, { scores, channel: per === 'check' ? probing.channel : undefined })
  }
  if (leftOut) onWarning(`left out ${leftOut} scores of another probe or precision`)
  return { units: [...units.values()], precision }
}

/** A copy of the probe with thresholds from the scores in a tenant's audit log, all of which are taken as harmless. */
export async function recalibrate(
  probe: Probe,
  auditLog: AuditLog,
  options: RecalibrateOptions,
): Promise<{ probe: Probe; calibration: Calibration }> {
  const { alpha, per } = options
  const { units, precision } = await recordedUnits(probe, auditLog, options)
  if (!precision || units.length === 0) {
    throw new TriplineError(
      'too-few-rows',
      "the tenant's audit log holds no score of this probe; run `tripline serve --shadow` on this store, with the same --probe",
    )
  }
  const headAlpha = alphaOfEachHead(probe, alpha)
  requireEnoughRows(units.length, headAlpha, ` ${per}s in the audit log`)
  const thresholdsOf = (members: Unit[]): Calibration['heads'] =>
    probe.heads.map((_, head) => {
      const scores = members.map((unit) => unit.scores[head]).sort((a, b) => a - b)
      return { threshold: conformalThreshold(scores, headAlpha), scores }
    })
  const channels = CHANNELS.flatMap((channel) => {
    const members = units.filter((unit) => unit.channel === channel)
    return members.length >= rowsNeeded(headAlpha) ? [[channel, thresholdsOf(members)]] : []
  })
  const calibration: Calibration = {
    runtime: calibrationFor(probe, precision).runtime,
    alpha,
    per: per === 'check' ? 'check' : 'group',
    dataHash: hashJson(units),
    heads: thresholdsOf(units),
    ...(channels.length > 0 && { channels: Object.fromEntries(channels) }),
  }
  // Shipped thresholds go, so that a change of precision cannot quietly bring one back.
  const kept = probe.calibrations.filter((other) => !other.shipped && other.runtime.precision !== precision)
  return { probe: { ...probe, calibrations: [...kept, calibration] }, calibration }
}
