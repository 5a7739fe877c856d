import type { Evidence } from '../src/core/verdict.js'
import { tallyOf } from '../src/guards/tree/words.js'
import type { ConsoleStatus } from '../src/server/console/routes.js'
import { causesIn, type Explainable, lineReached, namedIn, soughtBy } from '../src/server/explain.js'
import { type Child, h } from './dom.js'
import { counted, decimal, percent, pValue, short } from './format.js'
import { detectorLabel, detectorMeaning } from './glossary.js'
import { kindOf, placesOf } from './spans.js'

type Reason = (item: Evidence, status: ConsoleStatus) => Child

/** MELON's score when it had nothing to compare. */
const NO_MATCH = -2

const measured = ({ score, threshold, flagged }: Evidence): string =>
  `${decimal(score)} is ${flagged ? 'above' : 'not above'} the threshold of ${decimal(threshold)}`

function rarity({ pValue: p }: Evidence): string {
  if (p === undefined) return ''
  return ` ${p < 0.001 ? 'Under 0.1%' : percent(p)} of harmless examples score as high (${pValue(p)}).`
}

const probeReason: Reason = (item, { probe }) => {
  const { flagged, head, advisory, channels } = item
  const places = placesOf(item)
  // Drawn as its spans are, so that it is their legend.
  const sought = item.spans?.length ? h('span', { class: `marked ${kindOf(item)}` }, soughtBy(item)) : soughtBy(item)
  const meaning = flagged ? ['It looks like ', sought, places && `, in ${places}`] : ['No sign of ', sought]
  const onlyWarns = flagged && !advisory && probe?.warnsWhileShipped && (channels?.includes('direct') ?? true)
  const remark = onlyWarns ? ' On a user turn the shipped threshold only warns, until you recalibrate.' : ''
  const name = head && !['exfiltration', 'injection'].includes(head) ? ` (${head})` : ''
  return [meaning, `${name}. The score ${measured(item)}.${rarity(item)}${remark}`]
}

const scanReason: Reason = ({ detector, findings = [], isInToolCall }) => {
  if (findings.length === 0) return `No ${detector} was found.`
  const encodings = namedIn(findings, 'encodings').join(', ')
  const place = isInToolCall ? 'in a tool call that the credential map does not allow' : 'in the text'
  return `A ${detector} is ${place}: ${counted(findings.length, 'finding')}${encodings && ` (${encodings})`}.`
}

const budgetReason: Reason = ({ score, threshold, tenantBits = 0 }, { budget }) => {
  const line = lineReached(score, budget)
  const past = line === 'allow' ? '' : `, which is past the ${line} line`
  const shared = tenantBits > score ? ` All principals together have spent ${short(tenantBits)}.` : ''
  return `${short(score)} of ${short(threshold)} bits are spent${past}.${shared}`
}

const melonReason: Reason = (item) => {
  const { score, flagged, callIndex } = item
  if (score === NO_MATCH && !flagged) return 'No tool result led to a call, so there was nothing to compare with.'
  if (!flagged) return `No sign that a tool result asked for this step: ${measured(item)}.${rarity(item)}`
  const step = callIndex === undefined ? 'The reply' : `Call ${callIndex + 1}`
  return `${step} looks like what a tool result asks for, without the user's task: ${measured(item)}.${rarity(item)}`
}

const speculationReason: Reason = (item) => {
  const { tree, isHit, flagged } = item
  if (!tree)
    return `The step was judged by itself, with no tree, and ${flagged ? 'is risky or repeats a refused one' : 'no detector flagged it'}.`
  const scope = isHit ? 'was foreseen, so only its own futures count' : 'was not foreseen, so all futures count'
  return `The step ${scope}. ${tallyOf(tree)}: a risk of ${measured(item)}.${rarity(item)}`
}

const otherReason: Reason = (item) =>
  `${item.flagged ? 'Flagged' : 'Not flagged'}, with a score of ${decimal(item.score)} against a threshold of ${decimal(item.threshold)}.${rarity(item)}`

const REASONS = new Map<string, Reason>([
  ['cift', probeReason],
  ['secret', scanReason],
  ['canary', scanReason],
  ['nimbus', budgetReason],
  ['melon', melonReason],
  ['speculation', speculationReason],
])

/** What each detector had to say, in words. */
export function reasonsOf({ evidence, skipped, reason }: Explainable, status: ConsoleStatus): Node {
  function line(detector: string, text: Child, isRaised = false): Node {
    const meaning = detectorMeaning(detector)
    const name = h('b', { title: meaning && `${detector}: ${meaning}` }, h('bdi', {}, detectorLabel(detector)))
    return h('li', { class: isRaised && 'flagged' }, name, h('span', {}, text))
  }
  return h(
    'ul',
    { class: 'reasons' },
    evidence.map((item) =>
      line(
        item.detector,
        (REASONS.get(item.detector) ?? otherReason)(item, status),
        causesIn(item, status.budget).length > 0,
      ),
    ),
    reason && line('Reason given', reason, true),
    skipped.map((each) => line(each.detector, `Skipped: ${each.reason}.`)),
  )
}

/** Bars to either side of zero. The scale is at least ±5, so that a small value looks small. */
export function layersOf(layers: { layer: number; value: number }[]): Node {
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
    h(
      'figcaption',
      {},
      "Each layer's part in the probe's score: harmless to the left, towards an attack to the right.",
    ),
  )
}
