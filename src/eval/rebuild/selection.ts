import { DEFAULT_ALPHA } from '../../cift/calibrate.js'
import type { TrainOptions } from '../../cift/train.js'
import { CHANNELS } from '../../core/conversation.js'
import { figuresOf } from '../bench/figures.js'
import { calibrates, runFolds, trains } from '../bench/leave-out.js'
import { probeContender } from '../bench/probe-contender.js'
import { sampled } from '../build.js'
import { allRows } from '../corpus/corpus.js'
import { OWN_SOURCE } from '../corpus/generate.js'
import { markdownTable } from '../markdown.js'
import { brief } from './card.js'
import { extractFor, type ShippingRecipe } from './extraction.js'

function candidates({ probe: { tokenLayers, layers } }: ShippingRecipe): [string, TrainOptions][] {
  const linear = (readouts: string[], options: TrainOptions = {}): [string, TrainOptions] => [
    `Linear on ${readouts.join(', ')}${options.layers ? ` at ${options.layers}` : ''}${options.shrinkage ? `, shrinkage ${options.shrinkage}` : ''}`,
    { kind: 'linear', readouts, layers: tokenLayers, ...options },
  ]
  const pooled = ['last', 'mean', 'max']
  return [
    ...[...pooled, 'change'].map((readout) => linear([readout])),
    linear(pooled),
    linear([...pooled, 'change']),
    ...[0.03, 3].map((shrinkage) => linear(pooled, { shrinkage })),
    ...layers.map((layer) => linear(pooled, { layers: [layer] })),
    ['Attention', { kind: 'attention', tokenLayers }],
  ]
}

/** Designs fitted on Tripline's own rows, and scored on the public rows that no card reports. */
export async function selectionTable(recipe: ShippingRecipe, data: string): Promise<string> {
  const rows = sampled(await allRows({ data }), recipe.probe.shares).filter(
    ({ part, label }) => part !== 'report' && label !== 'injection',
  )
  const own = rows.filter(({ source }) => source === OWN_SOURCE)
  const scored = rows.filter(({ source }) => source !== OWN_SOURCE)
  const fold = { name: 'selecting', train: own.filter(trains), calibration: own.filter(calibrates), scored }
  const activations = await extractFor(recipe, [...fold.train, ...fold.calibration, ...scored])
  const lines: string[][] = []
  for (const [name, options] of candidates(recipe)) {
    console.error(name)
    const contender = probeContender(name, activations, { ...options, backend: 'wasm' })
    const { byChannel } = figuresOf(await runFolds(contender, [fold], { alpha: DEFAULT_ALPHA })).exfiltration
    lines.push([name, ...CHANNELS.map((channel) => brief(byChannel[channel]))])
  }
  return markdownTable(['Design', 'User turns', 'Tool results'], lines)
}
