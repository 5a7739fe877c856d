import { randomUUID } from 'node:crypto'
import type { Decision } from '../../monitor/audit.js'
import { actionOf, type BudgetLines, causesOf, findingsOf, headlineOf, namedIn, raisedBy, textOf } from '../explain.js'

export type AlertType = 'canary.hit' | 'call.withheld' | 'budget.spent'

/** The body of a webhook request. */
export interface Payload {
  type: AlertType | 'alerts.suppressed'
  timestamp: string
  /** For chat tools, which read it as markup. So it has our words and ids alone. */
  text: string
  data: object
}

export interface Alert {
  /** The `webhook-id`, which every attempt repeats. */
  id: string
  payload: Payload
}

export interface DecisionAlert extends Alert {
  type: AlertType
  tenant: string
  principal: string
}

/** How many alerts of a type a tenant's flood has cost. */
export interface Suppressed {
  tenant: string
  type: AlertType
  count: number
}

const TEXTS: Record<AlertType, string> = {
  'canary.hit': 'an agent gave out a canary',
  'call.withheld': 'a tool call was withheld',
  'budget.spent': "a principal's leak budget is spent",
}

/** These keep an alert to a few kilobytes, whatever a caller sent. */
const MOST_ITEMS = 5
const LONGEST_TEXT = 256

const newId = (): string => `msg_${randomUUID()}`

/** A decision gives one alert at most. */
export function alertTypeOf(decision: Decision): AlertType | undefined {
  const { stage, evidence, tools = [], reason } = decision
  if (evidence.some(({ detector, flagged }) => detector === 'canary' && flagged)) return 'canary.hit'
  if (actionOf(decision) !== 'block') return undefined
  const kinds = causesOf(decision).map(({ kind }) => kind)
  const hasCall =
    tools.length > 0 || reason || evidence.some((each) => each.isInToolCall || each.callIndex !== undefined)
  // A spent budget withholds every later call, and that is one piece of news.
  if (stage === 'output' && hasCall && kinds.some((kind) => kind !== 'budget')) return 'call.withheld'
  return kinds.includes('budget') ? 'budget.spent' : undefined
}

function clipped(_: string, value: unknown): unknown {
  if (typeof value !== 'string') return Array.isArray(value) ? value.slice(0, MOST_ITEMS) : value
  return value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT).replace(/\p{Cs}$/u, '')}…` : value
}

export function alertOf(type: AlertType, decision: Decision, lines: BudgetLines, consoleUrl?: string): DecisionAlert {
  const { decisionId, tenant, principal, conversation, requestId, traceparent, stage, bits, evidence } = decision
  const findings = findingsOf(decision)
  const isShadow = decision.shadowAction !== undefined
  const named: { name?: string; source?: string }[] = [
    ...findings,
    ...evidence.filter(({ detector, flagged }) => detector === 'nimbus' && flagged),
  ]
  const secrets = new Map(named.map(({ name, source }) => [JSON.stringify([name, source]), { name, source }]))
  const details = {
    summary: textOf(headlineOf(decision, lines)),
    action: actionOf(decision),
    shadow: isShadow,
    stage,
    raisedBy: raisedBy(decision, lines),
    secrets: [...secrets.values()].filter(({ name, source }) => name || source),
    tools: [...new Set([...namedIn(findings, 'tool'), ...(decision.tools ?? [])])],
    hosts: namedIn(findings, 'hosts'),
    bits,
    requestId,
    traceparent,
  }
  const url =
    consoleUrl && decisionId && new URL(`#decisions?${new URLSearchParams({ id: decisionId })}`, consoleUrl).href
  const text = `Tripline${isShadow ? ', in shadow mode' : ''}: ${TEXTS[type]}. ${url || `Decision ${decisionId}`}`
  const data = { decisionId, tenant, principal, conversation, ...JSON.parse(JSON.stringify(details, clipped)), url }
  return {
    id: newId(),
    type,
    tenant,
    principal,
    payload: { type, timestamp: new Date(decision.time).toISOString(), text, data },
  }
}

export function suppressionAlert(suppressed: Suppressed[], now: number): Alert {
  const count = suppressed.reduce((sum, each) => sum + each.count, 0)
  const text = `Tripline: ${count} more ${count === 1 ? 'alert was' : 'alerts were'} not sent. The audit log has the decisions.`
  const timestamp = new Date(now).toISOString()
  return { id: newId(), payload: { type: 'alerts.suppressed', timestamp, text, data: { count, suppressed } } }
}
