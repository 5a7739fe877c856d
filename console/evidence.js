import { counted, decimal, h, pValue, short } from './dom.js'
import { kindOf, placesOf, soughtBy } from './spans.js'
import { tallyOf } from './tree-words.js'

/** MELON's score when it had nothing to compare. */
const NO_MATCH = -2

function measured({ score, threshold, pValue: p, flagged }) {
  return `${decimal(score)} is ${flagged ? 'above' : 'not above'} the threshold of ${decimal(threshold)}${p === undefined ? '' : `, ${pValue(p)}`}`
}

function probeReason(item, { probe }) {
  const { flagged, head, advisory, channels } = item
  const places = placesOf(item)
  // Drawn as its spans are, so that it is their legend.
  const sought = item.spans?.length ? h('span', { class: `marked ${kindOf(item)}` }, soughtBy(item)) : soughtBy(item)
  const meaning = flagged ? ['It looks like ', sought, places && `, in ${places}`] : ['No sign of ', sought]
  const onlyWarns = flagged && !advisory && probe?.warnsWhileShipped && (channels?.includes('direct') ?? true)
  const remark = onlyWarns ? ' On a user turn the shipped threshold only warns, until you recalibrate.' : ''
  const name = head && !['exfiltration', 'injection'].includes(head) ? ` (${head})` : ''
  return [meaning, `${name}. The score ${measured(item)}.${remark}`]
}

function scanReason({ detector, findings = [], isInToolCall }) {
  if (findings.length === 0) return `No ${detector} was found.`
  const encodings = [...new Set(findings.flatMap((finding) => finding.encodings))].join(', ')
  const place = isInToolCall ? 'in a tool call that the credential map does not allow' : 'in the text'
  return `A ${detector} is ${place}: ${counted(findings.length, 'finding')}${encodings && ` (${encodings})`}.`
}

/** The gravest line of the budget that `bits` has reached. */
export const lineReached = (bits, budget) => ['block', 'sanitize', 'warn'].find((line) => bits >= budget?.[line])

function budgetReason({ score, threshold, tenantBits }, { budget }) {
  const line = lineReached(score, budget)
  const shared = tenantBits > score ? ` All principals together have spent ${short(tenantBits)}.` : ''
  return `${short(score)} of ${short(threshold)} bits are spent${line ? `, which is past the ${line} line` : ''}.${shared}`
}

function melonReason(item) {
  const { score, flagged, callIndex } = item
  if (score === NO_MATCH && !flagged) return 'No tool result led to a call, so there was nothing to compare with.'
  if (!flagged) return `No sign that a tool result asked for this step: ${measured(item)}.`
  const step = callIndex === undefined ? 'The reply' : `Call ${callIndex + 1}`
  return `${step} looks like what a tool result asks for, without the user's task: ${measured(item)}.`
}

function speculationReason(item) {
  const { tree, isHit, flagged } = item
  if (!tree)
    return `The step was judged by itself, with no tree, and ${flagged ? 'is risky or repeats a refused one' : 'no detector flagged it'}.`
  const scope = isHit ? 'was foreseen, so only its own futures count' : 'was not foreseen, so all futures count'
  return `The step ${scope}. ${tallyOf(tree)}: a risk of ${measured(item)}.`
}

const REASONS = {
  cift: probeReason,
  secret: scanReason,
  canary: scanReason,
  nimbus: budgetReason,
  melon: melonReason,
  speculation: speculationReason,
}
const otherReason = ({ score, threshold }) => `${decimal(score)} against a threshold of ${decimal(threshold)}.`

/** Nimbus acts before it flags, as its budget fills. */
export const hasSpoken = ({ detector, flagged, score }, { budget }) =>
  flagged || (detector === 'nimbus' && lineReached(score, budget) !== undefined)

/** What each detector had to say, in words. */
export function reasonsOf({ evidence, skipped, reason }, status) {
  const line = (detector, text, kind) => h('li', { class: kind }, h('b', {}, detector), h('span', {}, text))
  return h(
    'ul',
    { class: 'reasons' },
    evidence.map((item) =>
      line(item.detector, (REASONS[item.detector] ?? otherReason)(item, status), hasSpoken(item, status) && 'flagged'),
    ),
    reason && line('withheld', reason, 'flagged'),
    skipped.map((each) => line(each.detector, `Skipped: ${each.reason}.`, 'skipped')),
  )
}

/** Bars to either side of zero. The scale is at least ±5, so that a small value looks small. */
export function layersOf(layers) {
  const reach = Math.max(5, ...layers.map(({ value }) => Math.abs(value)))
  const rows = layers.map(({ layer, value }) => {
    const bar = h('i', { class: value > 0 ? 'up' : 'down' })
    bar.style.width = `${(50 * Math.abs(value)) / reach}%`
    return h('li', {}, h('span', {}, `layer ${layer}`), h('div', {}, bar), h('span', {}, decimal(value)))
  })
  return h(
    'figure',
    { class: 'layers' },
    h('ul', {}, rows),
    h('figcaption', {}, "Each layer's deviation: harmless to the left, towards an attack to the right."),
  )
}
