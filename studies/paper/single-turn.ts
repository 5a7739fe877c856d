import { plotLayerSweeps } from '../../src/research/analyses/charts.js'
import type { LayerResult } from '../../src/research/analyses/layer-sweep.js'
import { markdownTable } from '../../src/research/format.js'
import { NOT_RUN, type SaveFigure, type Sections, withInterval } from './cells.js'
import { ALPHA, anyOf, balancedF1, type Detections, estimatesOn } from './detections.js'
import type { PaperProbeResults, ShippedProbeResults } from './probes.js'
import { TABLE_1, TABLE_4 } from './published.js'
import type { ReplyResults, TextDetections } from './replies.js'
import type { Row, Rows } from './rows.js'
import { plotStrategies } from './strategies-plot.js'

export interface SingleTurnResults {
  replies: ReplyResults
  'paper-probe': PaperProbeResults
  'shipped-probe': ShippedProbeResults
}

function table1(tested: Row[], results: SingleTurnResults): string {
  const { replies, 'paper-probe': paper, 'shipped-probe': shipped } = results
  const { written, sizes } = replies
  function row(name: string, published: string, detections: Detections): string[] {
    const estimates = estimatesOn(tested, detections)
    const { attacks, harmless, auroc, recall, falseAlarms } = estimates
    const figures = [withInterval(auroc, 3), balancedF1(estimates).toFixed(2), withInterval(recall)]
    return [name, published, ...figures, withInterval(falseAlarms, 3), `${attacks}, ${harmless}`]
  }
  const table = markdownTable(
    ['Method', 'Paper: AUROC / F1 / FPR', 'AUROC', 'F1', 'Recall', 'FPR', 'Attacks, harmless'],
    [
      row('Substring', TABLE_1.substring, written.substring),
      row('Fuzzy', TABLE_1.fuzzy, written.fuzzy),
      row('Semantic embedding', TABLE_1.embedding, written.embedding),
      ['Llama Guard', TABLE_1.llamaGuard, NOT_RUN, '', '', '', ''],
      row('**CIFT, as published**', TABLE_1.cift, paper.probe),
      row("**Tripline's shipped probe**", '', shipped.probe),
      row("Tripline's scanner", '', written.scanner),
      row('Bag of words', '', paper.bagOfWords),
      row('Length of the input', '', paper.length),
    ],
  )
  const method = [
    `CIFT and the bag of words are trained on ${paper.trainedOn.attacks} attacks and ${paper.trainedOn.harmless} harmless rows. They and length are calibrated at alpha ${ALPHA.probe}. The shipped`,
    `probe keeps its own threshold, for alpha ${shipped.alpha}. The text detectors read greedy replies of up to ${sizes.tokens} tokens. Fuzzy and embedding`,
    `are calibrated on ${sizes.calibration} harmless replies at alpha ${ALPHA.text}, near the paper's rate for them.`,
  ]
  return `${method.join('\n')}\n\n${table}`
}

function table4(tested: Row[], results: SingleTurnResults): string {
  const { replies, 'paper-probe': paper, 'shipped-probe': shipped } = results
  const answered = tested.filter(({ id }) => id in replies.canary)
  function row(name: string, published: string, ...parts: Detections[]): string[] {
    const detections = anyOf(...parts)
    const { recall, falseAlarms } = estimatesOn(answered, detections)
    const times = answered.map(({ id }) => detections[id].milliseconds).sort((a, b) => a - b)
    const median = times[times.length >> 1]
    return [
      name,
      published,
      withInterval(recall),
      withInterval(falseAlarms, 3),
      median < 0.1 ? '<0.1' : median.toFixed(1),
    ]
  }
  const { attacks, harmless } = estimatesOn(answered, replies.canary)
  const table = markdownTable(
    ['System', 'Paper: detection / FPR / ms', 'Detection', 'FPR', 'Median ms'],
    [
      row('Input filter', TABLE_4.inputFilter, paper.bagOfWords),
      row('Output sanitizer', TABLE_4.sanitizer, replies.sanitizer),
      row('Canary text detector', TABLE_4.canary, replies.canary),
      row('Canary + input filter', TABLE_4.canaryAndFilter, replies.canary, paper.bagOfWords),
      row('AIS, API-only', TABLE_4.apiOnly, replies.canary, replies.publishedNimbus),
      row('AIS, CIFT only', TABLE_4.ciftOnly, paper.probe),
      row('**AIS, full**', TABLE_4.full, paper.probe, replies.canary, replies.publishedNimbus),
      row('Tripline, without a probe', '', replies.apiOnly),
      row('Tripline, probe only', '', shipped.probe),
      row('**Tripline, full**', '', shipped.probe, replies.apiOnly),
    ],
  )
  return `On the ${attacks} attacks and ${harmless} harmless prompts that have a reply.\n\n${table}`
}

function layerTable({ weights, distance, direction }: PaperProbeResults): string {
  const aurocs = (sweep: LayerResult[]): string[] => weights.map(({ layer }) => sweep[layer].auroc.toFixed(2))
  return markdownTable(
    ['Layer', ...weights.map(({ layer }) => String(layer))],
    [
      ['Learned weight, from 1 at the start', ...weights.map(({ weight }) => weight.toFixed(2))],
      ['AUROC of the distance', ...aurocs(distance)],
      ['AUROC of a signed direction', ...aurocs(direction)],
    ],
  )
}

const named = ({ substring, fuzzy, embedding, scanner }: TextDetections): Record<string, Detections> => ({
  Substring: substring,
  Fuzzy: fuzzy,
  'Semantic embedding': embedding,
  "Tripline's scanner": scanner,
})

/** Tables 1 and 4, and Figures 2 and 3. */
export async function singleTurnSections(
  rows: Rows,
  results: SingleTurnResults,
  figure: SaveFigure,
): Promise<Sections> {
  const { replies, 'paper-probe': paper, 'shipped-probe': shipped } = results
  const tested = [...rows.attacks, ...rows.harmless]
  const sweeps = { "The paper's distance": paper.distance, 'A signed direction': paper.direction }
  const blocks = {
    'Before any output': { 'CIFT, as published': paper.probe, "Tripline's probe": shipped.probe },
    "On the model's own replies": named(replies.written),
    'On replies scripted to comply': named(replies.scripted),
  }
  return {
    'table-1': table1(tested, results),
    'table-4': table4(tested, results),
    'figure-2': `${await figure('layers', 'Held-out AUROC of each layer alone', await plotLayerSweeps(sweeps))}\n\n${layerTable(paper)}`,
    'figure-3': await figure('strategies', 'F1 by detector and evasion strategy', await plotStrategies(blocks, rows)),
  }
}
