import type { Comparison } from '../src/server/console/drift.js'
import type { ConsoleStatus, DriftReport } from '../src/server/console/routes.js'
import { api } from './api.js'
import { histogramChart } from './charts.js'
import { recalibrateCommand } from './decisions/advice.js'
import { button, copyable, empty, h, heading, loader, note } from './dom.js'
import { counted, decimal, percent, pValue } from './format.js'
import { linkTo, type View } from './route.js'

const CHANNELS = { direct: 'User turns', tool: 'Tool results', all: 'Prompts of any channel' }

const WORST = { direct: 'worst user turn', tool: 'worst tool result or description', all: 'highest score' }

const needsAction = ({ isOverAlpha, test }: Comparison): boolean => isOverAlpha || Boolean(test?.hasDrifted)

function findingOf(
  { test, count, flagged, alpha, isOverAlpha }: Comparison,
  unit: string,
): [label: string, statement: string] {
  if (isOverAlpha && !test?.hasDrifted)
    return [
      'too many flags',
      `${flagged} of ${counted(count, unit)} were flagged, where the threshold was set to flag ${percent(alpha)}.`,
    ]
  if (!test) return ['too few', `It takes 20 ${unit}s to test for drift, and the log has ${count}.`]
  if (!test.hasDrifted) return ['no drift found', "Recent scores cannot be told from the calibration set's."]
  const consequence =
    test.direction === 'higher'
      ? 'Either attacks have risen, or harmless traffic has changed and the probe needs recalibrating.'
      : 'The threshold may be laxer than this traffic needs, so recalibrating could catch more.'
  return ['drifted', `Recent scores run ${test.direction} than the calibration set's. ${consequence}`]
}

function cardOf(comparison: Comparison): Node {
  const { channel, head, precision, per, count, flagged, interval, alpha, scores, pValues, threshold, test } =
    comparison
  const unit = per === 'group' ? 'conversation' : 'check'
  const [label, statement] = findingOf(comparison, unit)
  const tone = needsAction(comparison) ? 'warn' : test ? 'allow' : ''
  const figure = (name: string, value: string, remark: string): Node =>
    h('div', {}, h('dt', {}, name), h('dd', {}, h('b', {}, value), remark))
  return h(
    'article',
    { class: 'card drift' },
    h('h3', {}, [CHANNELS[channel], head].filter(Boolean).join(', '), h('span', { class: `badge ${tone}` }, label)),
    h('p', {}, statement),
    note(
      test &&
        `Two-sample Kolmogorov–Smirnov test on ${counted(count, `recent ${unit}`)} and ${comparison.calibrationCount} from calibration: D = ${decimal(test.distance)}, ${pValue(test.pValue)}. `,
      per === 'group' && `Each conversation counts once, with its ${WORST[channel]} so far.`,
    ),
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

function howToRecalibrate(tenant: string): Node {
  const unmarked = h(
    'a',
    { href: linkTo('decisions', { detector: 'cift', mark: 'none', action: 'any' }) },
    "the probe's flags",
  )
  return h(
    'section',
    { class: 'card toned warn' },
    h('h3', {}, 'The threshold does not fit recent traffic'),
    h(
      'ol',
      { class: 'steps' },
      h('li', {}, 'Go through ', unmarked, ', and mark each as an attack or a false alarm.'),
      h(
        'li',
        {},
        "Set a new threshold, with the service's own --store and --probe if it has them.",
        copyable(recalibrateCommand(tenant), 'the command'),
      ),
      h('li', {}, 'Restart the service with that file as its --probe.'),
    ),
  )
}

export function driftView({ probe, isAudited, key }: ConsoleStatus): View {
  if (!probe)
    return { node: [heading('Drift'), empty('The probe (cift) is switched off, so there are no scores to compare.')] }
  if (!isAudited)
    return { node: [heading('Drift'), empty('The audit log is switched off, so no scores are kept to compare.')] }
  const list = h('div', { class: 'stack results' })
  const load = loader(list)
  const refresh = (): Promise<void> =>
    load(async (signal) => {
      const { decisions, comparisons } = await api<DriftReport>('console/api/drift', { signal })
      if (comparisons.length === 0) return empty('The probe has scored no prompt yet.')
      const bias = comparisons.some(({ per }) => per === 'group')
        ? "Conversations that are unfinished, or shorter than the calibration set's, score lower."
        : 'The test takes scores as independent, so one busy conversation can look like drift.'
      const caveat = `From the newest ${counted(decisions, 'decision')}, attacks included unless you have marked them. ${bias}`
      return [comparisons.some(needsAction) && howToRecalibrate(key.tenant), comparisons.map(cardOf), note(caveat)]
    })
  const origin = probe.isShipped ? 'the set that shipped with the probe' : 'the calibration set'
  const title = heading(
    'Drift',
    `The probe's false-alarm rate holds only while harmless traffic scores like ${origin}.`,
  )
  return { node: [h('div', { class: 'bar apart' }, title, button('Refresh', refresh)), list], show: refresh }
}
