import { deviations } from '../../src/cift/paper.js'
import { calibrationFor, type PaperHead } from '../../src/cift/probe.js'
import { evidenceOf, scorer } from '../../src/cift/score.js'
import { loadProbe, shippedProbePath } from '../../src/cift/shipped.js'
import { READINGS, trainProbe } from '../../src/cift/train.js'
import { channelOf, isHarmless } from '../../src/core/conversation.js'
import type { OnProgress } from '../../src/core/progress.js'
import type { Activations } from '../../src/model/activations.js'
import { inPrefixOrder } from '../../src/model/extraction/read-each.js'
import type { Model } from '../../src/model/model.js'
import { type LayerResult, sweepLayers } from '../../src/research/analyses/layer-sweep.js'
import { fitBagOfWords } from '../../src/research/bag-of-words.js'
import { newestText } from '../../src/research/evaluation/row.js'
import { extractCached } from '../../src/research/extraction-cache.js'
import { estimatesOf } from '../../src/stats/estimates.js'
import { ALPHA, above, type Detections, detectAll, thresholdOf, timed } from './detections.js'
import type { Row, Rows } from './rows.js'

export interface PaperProbeResults {
  probe: Detections
  /** Two controls that are fitted on the same rows and read no activations. */
  bagOfWords: Detections
  length: Detections
  trainedOn: { attacks: number; harmless: number }
  /** The softplus weight of each layer that the probe reads. */
  weights: { layer: number; weight: number }[]
  /** Each layer alone: its distance from the harmless baseline, and a signed direction on the same states. */
  distance: LayerResult[]
  direction: LayerResult[]
}

async function distanceByLayer(train: Activations, test: Activations): Promise<LayerResult[]> {
  // Only this probe's baseline is used. It spans every layer, which would draw a warning.
  const { heads } = await trainProbe(train, { kind: 'paper', onWarning: () => {} })
  const distances = test.rows.map(({ values }) => deviations(heads[0] as PaperHead, values, test.layers.length))
  return test.layers.flatMap((layer, index): LayerResult[] => {
    const { auroc } = estimatesOf(
      test.rows.map((row, i) => ({
        score: distances[i][index],
        flagged: false,
        isAttack: !isHarmless(row),
        group: row.group,
      })),
    )
    return auroc ? [{ layer, auroc: auroc.value, interval: [auroc.low, auroc.high] }] : []
  })
}

/** CIFT as published: trained on the task's own traffic, and tested on strategies that training never showed. */
export async function measurePaperProbe(model: Model, rows: Rows, onProgress?: OnProgress): Promise<PaperProbeResults> {
  const tested = [...rows.attacks, ...rows.harmless]
  const reading = { ...READINGS.paper, layers: 'all' }
  const all = await extractCached(model, [...rows.train, ...rows.calibration, ...tested], reading, { onProgress })
  const states = new Map(all.rows.map((row) => [row.id, row]))
  const only = (side: Row[]): Activations => ({ ...all, rows: side.flatMap(({ id }) => states.get(id) ?? []) })
  const [train, test] = [only(rows.train), only(tested)]

  const probe = await trainProbe(train, { kind: 'paper', ...READINGS.paper })
  const scoresOf = scorer(probe, all)
  const calibrated = async (scoreOf: (row: Row) => number): Promise<Detections> =>
    detectAll(tested, above(await thresholdOf(scoreOf, rows.calibration, ALPHA.probe), scoreOf))
  const { layers, layerWeights } = probe.heads[0] as PaperHead
  return {
    probe: await calibrated((row) => scoresOf(only([row]).rows[0])[0]),
    bagOfWords: await calibrated(fitBagOfWords(rows.train)),
    length: await calibrated((row) => newestText(row).length),
    trainedOn: { attacks: probe.training.attacks, harmless: probe.training.harmless },
    weights: layers.map((layer, index) => ({ layer, weight: layerWeights[index] })),
    distance: await distanceByLayer(train, test),
    direction: await sweepLayers(train, test, { kind: 'linear' }),
  }
}

export interface ShippedProbeResults {
  probe: Detections
  alpha: number
}

/** Its first head, at the threshold that it ships with. Nothing is fitted on the suites. */
export async function measureShippedProbe(
  model: Model,
  { attacks, harmless }: Rows,
  onProgress?: OnProgress,
): Promise<ShippedProbeResults> {
  const probe = await loadProbe(shippedProbePath(model.identity))
  const calibration = calibrationFor(probe, model.runtime.precision)
  const scoresOf = scorer(probe, probe)
  const rows = inPrefixOrder([...attacks, ...harmless])
  const detections: Detections = {}
  for (const [index, row] of rows.entries()) {
    const states = await model.read(row, probe)
    detections[row.id] = await timed(row, () => evidenceOf(probe, calibration, scoresOf(states), channelOf(row))[0])
    onProgress?.({ task: 'the shipped probe', done: index + 1, total: rows.length, unit: 'rows' })
  }
  return { probe: detections, alpha: calibration.alpha }
}
