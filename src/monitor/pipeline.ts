import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Detector, DetectorReport, Scope } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import type { OutputVerdict, Probing, Skipped } from '../core/verdict.js'
import type { ScanDetector } from '../secrets/scan/detector.js'
import type { Vault } from '../store/vault.js'
import { type Decision, decisionOf, withSecretsNoted } from './audit.js'
import type { CredentialMap } from './credentials.js'
import { Failures, type Policy } from './policy.js'
import type { Caller } from './scope.js'
import { DETECTORS, type ResolvedSettings } from './settings.js'
import type { Watchlist } from './watchlist.js'

/** What every turn of one monitor goes through. */
export interface Pipeline {
  settings: ResolvedSettings
  policy: Policy
  /** In the order that they run. Each sees a reply without what the ones before it took out. */
  detectors: readonly Detector[]
  scan: ScanDetector
  watchlist: Watchlist
  credentials: CredentialMap
  vault: Vault
  /** Absent if decisions go nowhere. */
  onDecision?(decision: Decision): Promise<void>
}

export const switchedOff = ({ settings }: Pipeline, names: readonly string[]): Skipped[] =>
  names.filter((name) => !settings.detectors.includes(name)).map((detector) => ({ detector, reason: 'switched off' }))

export interface Check {
  stage: Decision['stage']
  scope: Scope
  caller: Caller
  /** From `performance.now()`. */
  startedAt: number
  probing?: Probing
  tools?: string[]
  secrets?: readonly string[]
}

/** Gives the verdict back with its decision's id, and with what failed on the way in shadow mode. */
export async function record<T extends OutputVerdict>(pipeline: Pipeline, check: Check, verdict: T): Promise<T> {
  const { onDecision, policy, settings } = pipeline
  if (!onDecision) return verdict
  const { stage, scope, caller, startedAt, probing, tools } = check
  const decisionId = randomUUID()
  const decision = {
    ...decisionOf(stage, scope, verdict, probing),
    ...caller.tracing,
    decisionId,
    durationMs: Math.round(10 * (performance.now() - startedAt)) / 10,
    ...(tools?.length && { tools }),
  }
  const failures = new Failures(policy, caller.signal)
  // A failure of the audit log is no one detector's, and is listed under the first.
  await failures.attempt(settings.detectors[0], () => onDecision(withSecretsNoted(decision, check.secrets ?? [])))
  return failures.listedIn({ ...verdict, decisionId })
}

const method = z.custom((value) => typeof value === 'function', 'expected a function').optional()
const detectorSchema = z
  .object({
    name: z.string().regex(/^[\w.-]{1,64}$/, 'expected up to 64 letters, digits, dots, dashes or underscores'),
    action: z.enum(['warn', 'block']).optional(),
    readsText: z.boolean().optional(),
    checkPrompt: method,
    checkReply: method,
  })
  .refine(({ checkPrompt, checkReply }) => checkPrompt || checkReply, 'a detector needs checkPrompt or checkReply')

const number = z.union([z.number(), z.nan()], { error: 'expected a number' })
const reportSchema = z.object({
  evidence: z.array(z.looseObject({ score: number, threshold: number, flagged: z.boolean() })).default([]),
  skipped: z.array(z.object({ reason: z.string() })).default([]),
})

/** A user's detector, held to the interface: it speaks only under its own name, and a report that makes no sense is an error. */
export function ownDetector(given: Detector): Detector {
  const { name, action, readsText, checkPrompt, checkReply } = validate(detectorSchema, given, 'detectors') as Detector
  if (DETECTORS.some((builtIn) => builtIn === name))
    throw new TriplineError('bad-input', `detectors: the name ${name} is taken by one of Tripline's own`)
  function checked(report: unknown): DetectorReport {
    const { evidence, skipped } = validate(reportSchema, report, `the report of detector ${name}`, 'runtime')
    const signed = <T>(item: T): T & { detector: string } => ({ ...item, detector: name })
    const silence = evidence.length + skipped.length === 0 ? [{ reason: 'nothing to report' }] : []
    return { evidence: evidence.map(signed), skipped: [...skipped, ...silence].map(signed) }
  }
  return {
    name,
    action,
    readsText,
    checkPrompt: checkPrompt && (async (turn) => checked(await checkPrompt.call(given, turn))),
    checkReply: checkReply && (async (reply, turn) => checked(await checkReply.call(given, reply, turn))),
  }
}
