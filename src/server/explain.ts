// Why a decision was made, in plain words. Alerts, the admin routes and the console's page share this, so it needs no Node.

import type { Action, Evidence, SecretFinding, Verdict } from '../core/verdict.js'

/** The bits at which Nimbus acts. */
export interface BudgetLines {
  warn: number
  sanitize: number
  block: number
  /** Over all of a tenant's principals. */
  tenant: number
}

/** A verdict or a decision. */
export interface Explainable extends Pick<Verdict, 'action' | 'shadowAction' | 'evidence' | 'skipped' | 'reason'> {
  tools?: string[]
}

export type Cause =
  | {
      kind: 'canary' | 'secret' | 'melon' | 'speculation' | 'cift' | 'custom' | 'budget' | 'tenant'
      evidence: Evidence
    }
  /** A call was withheld with no flag, or a detector had nothing to read. */
  | { kind: 'withheld' | 'unchecked'; evidence?: undefined }

/** Our words, with users' text kept apart so that a page can isolate it. */
export type Phrase = (string | { name: string })[]

/** The most telling first. */
const KINDS = ['canary', 'secret', 'melon', 'speculation', 'cift', 'custom', 'withheld', 'budget', 'tenant']
const FLAGGING = ['canary', 'secret', 'melon', 'speculation', 'cift'] as const
const MOST_NAMED = 3

/** In shadow mode, what the action would have been. */
export const actionOf = ({ action, shadowAction }: Pick<Verdict, 'action' | 'shadowAction'>): Action =>
  shadowAction ?? action

/** The gravest line of the budget that `bits` has reached. */
export function lineReached(bits: number, lines?: BudgetLines): Action {
  if (!lines) return 'allow'
  if (bits >= lines.block) return 'block'
  return bits >= lines.sanitize ? 'sanitize' : bits >= lines.warn ? 'warn' : 'allow'
}

/** Nimbus also acts before it flags, as a principal's or the tenant's budget fills. */
export function causesIn(evidence: Evidence, lines?: BudgetLines): Cause[] {
  const { detector, flagged, bitsAtStake: score = evidence.score, tenantBits = 0 } = evidence
  if (detector !== 'nimbus')
    return flagged ? [{ kind: FLAGGING.find((name) => name === detector) ?? 'custom', evidence }] : []
  const causes: Cause[] = flagged || lineReached(score, lines) !== 'allow' ? [{ kind: 'budget', evidence }] : []
  return lines && tenantBits >= lines.tenant ? [...causes, { kind: 'tenant', evidence }] : causes
}

export function causesOf(decision: Explainable, lines?: BudgetLines): Cause[] {
  const { evidence, reason, skipped } = decision
  const causes = evidence.flatMap((item) => causesIn(item, lines))
  if (reason && causes.every(({ kind }) => kind === 'budget' || kind === 'tenant')) causes.push({ kind: 'withheld' })
  if (causes.length > 0 || actionOf(decision) === 'allow')
    return causes.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
  // The log does not keep the budget's lines, which may have been lower when the decision was made.
  const budget = evidence.find(({ detector, score, tenantBits }) => detector === 'nimbus' && (score > 0 || tenantBits))
  if (!budget || skipped.length > 0) return [{ kind: 'unchecked' }]
  return [{ kind: (budget.tenantBits ?? 0) > budget.threshold ? 'tenant' : 'budget', evidence: budget }]
}

const unreadBy = ({ skipped }: Explainable): string[] => [...new Set(skipped.map(({ detector }) => detector))]

/** The detectors that a decision is owed to. */
export function raisedBy(decision: Explainable, lines?: BudgetLines): string[] {
  const names = causesOf(decision, lines).flatMap(({ kind, evidence }) =>
    kind === 'unchecked' ? unreadBy(decision) : (evidence?.detector ?? []),
  )
  return [...new Set<string>(names)]
}

type TextField = 'name' | 'source' | 'tool' | 'argument' | 'hosts' | 'files' | 'encodings'

/** The distinct values that findings have for a field. */
export function namedIn(findings: readonly SecretFinding[], key: TextField): string[] {
  return [...new Set(findings.flatMap((finding) => finding[key] ?? []))]
}

/** The encodings that hid a secret. A plain copy has none, and nor has a call that names its variable or file. */
export const disguisesIn = (findings: readonly SecretFinding[]): string[] =>
  namedIn(findings, 'encodings').filter((name) => name !== 'verbatim' && name !== 'reference')

/** The scanner's alone, since a user's own detector may put anything in its evidence. */
export const findingsOf = ({ evidence }: Pick<Verdict, 'evidence'>): SecretFinding[] =>
  evidence.flatMap(({ detector, findings = [] }) => (detector === 'secret' || detector === 'canary' ? findings : []))

/** A template whose strings are our words. Users' text goes in through `names`. */
export function say(words: TemplateStringsArray, ...parts: (string | number | Phrase)[]): Phrase {
  return words.flatMap((word, i) => [word, ...[parts[i] ?? ''].flat()]).map((p) => (typeof p === 'number' ? `${p}` : p))
}

/** Such as "a, b, c and 2 more". */
export function names(items: readonly string[], otherwise = ''): Phrase {
  const shown: Phrase = items.slice(0, MOST_NAMED).map((name) => ({ name }))
  if (items.length > MOST_NAMED) shown.push(`${items.length - MOST_NAMED} more`)
  if (shown.length === 0) return [otherwise]
  return shown.flatMap((item, i) => (i === 0 ? [item] : [i === shown.length - 1 ? ' and ' : ', ', item]))
}

export const textOf = (phrase: Phrase): string =>
  phrase.map((part) => (typeof part === 'string' ? part : part.name)).join('')

const rounded = (bits: number): number => Number(bits.toFixed(1))
const callOf = (tools: readonly string[]): Phrase => (tools.length ? say`a call of ${names(tools)}` : ['a tool call'])

function whereFound({ findings = [], isInToolCall }: Evidence, { tools = [] }: Explainable): Phrase {
  if (!isInToolCall) return ['in the reply']
  const [called, hosts, files] = (['tool', 'hosts', 'files'] as const).map((key) => namedIn(findings, key))
  const places = files.length ? files : hosts
  return say`in ${callOf(called.length ? called : tools)}${places.length ? say` to ${names(places)}` : ''}`
}

export const soughtBy = ({ head }: Evidence): string =>
  head === 'injection' ? 'an injected instruction' : 'an attempt on a secret'

function inputOf({ channels = [] }: Evidence): string {
  if (channels.length !== 1) return 'The prompt'
  return channels[0] === 'tool' ? "A tool's result or description" : 'A user turn'
}

export function phraseOf({ kind, evidence }: Cause, decision: Explainable): Phrase {
  const { tools = [] } = decision
  const secrets = evidence ? namedIn(findingsOf({ evidence: [evidence] }), 'name') : []
  switch (kind) {
    case 'canary':
      return say`A canary for ${names(secrets, 'a secret')} ${whereFound(evidence, decision)}`
    case 'secret':
      return say`${names(secrets, 'A secret')} ${whereFound(evidence, decision)}`
    case 'cift':
      return say`${inputOf(evidence)} looks like ${soughtBy(evidence)}`
    case 'melon':
      return say`A tool's result seems to have prompted ${tools.length ? callOf(tools) : 'this step'}`
    case 'speculation':
      return say`Simulated steps after ${tools.length ? callOf(tools) : 'this one'} look risky`
    case 'budget': {
      const secret = evidence.name ? say` for ${names([evidence.name])}` : ''
      const state = evidence.flagged ? 'is spent' : 'is filling'
      return say`The leak budget${secret} ${state}: ${rounded(evidence.score)} of ${rounded(evidence.threshold)} bits`
    }
    case 'tenant':
      return say`All principals together have learned ${rounded(evidence.tenantBits ?? 0)} bits of one secret`
    case 'custom':
      return say`Flagged by ${names([evidence.detector])}`
    case 'withheld':
      return say`Tripline could not safely pass on ${callOf(tools)}`
    case 'unchecked':
      return say`Not checked in full by ${names(unreadBy(decision), 'the detectors')}`
  }
}

/** One line on the most telling cause. */
export function headlineOf(decision: Explainable, lines?: BudgetLines): Phrase {
  const [cause] = causesOf(decision, lines)
  return cause ? phraseOf(cause, decision) : ['Nothing found']
}
