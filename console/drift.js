import { api } from './api.js'
import { histogramChart } from './charts.js'
import { button, counted, decimal, empty, h, loader, note, percent, pValue } from './dom.js'

const CHANNELS = { direct: 'User turns', tool: 'Tool results', all: 'Prompts of any channel' }

const WORST = { direct: 'worst user turn', tool: 'worst tool result or description', all: 'highest score' }

function statementOf({ test, count, calibrationCount, flagged, isOverAlpha }, unit) {
  if (isOverAlpha && !test?.hasDrifted) {
    const advice = 'If they are harmless, run `tripline recalibrate`, which also lists the highest scores.'
    return [
      'warn',
      'over alpha',
      `Flags on ${flagged} of ${counted(count, unit)} are more than alpha allows. ${advice}`,
    ]
  }
  if (!test) return ['', 'too few', `It takes 20 ${unit}s to test for drift, and the log has ${count}.`]
  const measured =
    `Two-sample Kolmogorov–Smirnov test on ${counted(count, `recent ${unit}`)} and ${calibrationCount} from ` +
    `calibration: D = ${decimal(test.distance)}, ${pValue(test.pValue)}.`
  if (!test.hasDrifted)
    return ['allow', 'no drift found', `The test cannot tell recent scores from the calibration set's. ${measured}`]
  const consequence =
    test.direction === 'higher'
      ? 'Either attacks have risen, or harmless traffic has changed and the probe needs recalibrating.'
      : 'The threshold may be laxer than this traffic needs, so recalibrating could catch more.'
  return [
    'warn',
    'drifted',
    `Recent scores run ${test.direction} than the calibration set's. ${consequence} ${measured}`,
  ]
}

function cardOf(comparison) {
  const { channel, head, precision, per, count, flagged, interval, alpha, scores, pValues, threshold } = comparison
  const unit = per === 'group' ? 'conversation' : 'check'
  const [kind, finding, statement] = statementOf(comparison, unit)
  const figure = (name, value, remark) => h('div', {}, h('dt', {}, name), h('dd', {}, h('b', {}, value), remark))
  return h(
    'article',
    { class: 'card drift' },
    h('h3', {}, [CHANNELS[channel], head].filter(Boolean).join(', '), h('span', { class: `badge ${kind}` }, finding)),
    h('p', {}, statement),
    per === 'group' && note(`Each conversation counts once, with its ${WORST[channel]} so far.`),
    h(
      'dl',
      { class: 'figures' },
      figure(
        'Flagged',
        percent(flagged / count),
        `${flagged} of ${count}; 95% interval ${interval.map(percent).join(' to ')}`,
      ),
      figure('Alpha', percent(alpha), `of harmless ${unit}s may be flagged`),
      figure('Threshold', decimal(threshold), `in ${precision}`),
    ),
    h(
      'div',
      { class: 'columns' },
      histogramChart('Probe scores', scores, threshold),
      histogramChart('p-values, which are level without drift', { low: 0, high: 1, ...pValues }),
    ),
    h('p', { class: 'legend' }, h('i', { class: 'recent' }), 'recent', h('i', { class: 'outline' }), 'calibration set'),
  )
}

export function driftView({ probe, isAudited }) {
  const title = h('h2', {}, 'Drift')
  if (!probe) return [title, empty('The probe (cift) is switched off, so there are no scores to compare.')]
  if (!isAudited) return [title, empty('The audit log is switched off, so no scores are kept to compare.')]
  const list = h('div', { class: 'outcome' })
  const load = loader(list)
  const refresh = () =>
    load(async () => {
      const { decisions, comparisons } = await api('console/api/drift')
      if (comparisons.length === 0) return empty('The probe has scored no prompt yet.')
      const bias = comparisons.some(({ per }) => per === 'group')
        ? "Conversations that are unfinished, or shorter than the calibration set's, score lower."
        : 'The test takes scores as independent, so one busy conversation can look like drift.'
      const caveat = `From the newest ${counted(decisions, 'decision')}, attacks included. ${bias}`
      return [comparisons.map(cardOf), note(caveat)]
    })
  refresh()
  const origin = probe.isShipped ? 'the set that shipped with the probe' : 'the calibration set'
  return [
    title,
    note(`The false-alarm rate holds only while harmless traffic scores like ${origin}.`),
    h('div', { class: 'bar' }, button('Refresh', refresh)),
    list,
  ]
}
