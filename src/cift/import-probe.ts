// Linear probes that were trained elsewhere, such as in scikit-learn or PyTorch.

import { isRecord, range } from '../core/collections.js'
import type { RowLabel } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { readJson } from '../core/files.js'
import { dot } from '../core/floats.js'
import { tidyLabel } from '../core/labels.js'
import { refuseUnknownOptions } from '../core/options.js'
import { openTensorFile } from '../core/tensor-file.js'
import { type ActivationShape, type Activations, rowSize, widthOf } from '../model/activations.js'
import { type LayerChoice, resolveLayers, resolveReadouts } from '../model/readouts.js'
import { type CalibrateOptions, calibrate } from './calibrate.js'
import { selector } from './features.js'
import { headName, pooledBy } from './fit-heads.js'
import { LINEAR_METHODS, type LinearMethod, type LinearWeights, type Probe, type ProbeTarget } from './probe.js'
import { scorer } from './score.js'
import { hashRows, seenHashes } from './seen.js'

/** A list of numbers, or lists of them to any depth. */
export type Numbers = number | ArrayLike<number> | readonly Numbers[]

/** scikit-learn's names (`coef_`, `intercept_`, `mean_`, `scale_`, `classes_`) and PyTorch's (`weight`) are read too. */
export interface ImportedWeights {
  /** [features] or [outputs, features]. Features are [readouts, layers, hidden], flattened. */
  weights: Numbers
  bias?: Numbers
  /** If the weights take `(x - mean) / scale`, as after a StandardScaler. */
  mean?: Numbers
  scale?: Numbers
  /** Your own scores for the first rows of the activations. The import fails unless the probe gives the same. */
  scores?: Numbers
  /** For labels of your own, in the outputs' order. Without them, the probe scores attacks high. */
  classes?: readonly RowLabel[]
}

export interface ImportProbeOptions extends CalibrateOptions {
  /** What the weights were trained on. The probe is bound to their model, site, layers and readouts. */
  activations: Activations
  /** If the weights read only some of those layers or readouts. */
  layers?: LayerChoice
  readouts?: readonly string[]
  /** Harmless rows that training did not see. They give the threshold that the monitor needs. */
  calibration?: Activations
  /** In the place of the weights' own `classes`, which safetensors cannot hold. */
  classes?: readonly RowLabel[]
  /** The column that the classes or the number come from. `label` by default. */
  target?: string
  /** `regression` for weights that predict a number. */
  task?: 'classification' | 'regression'
  /** `logistic` makes `predict` give probabilities. */
  method?: LinearMethod
}

const OPTIONS = [
  ...['activations', 'layers', 'readouts', 'calibration', 'classes', 'target', 'task', 'method'],
  ...['alpha', 'per', 'perChannel', 'everySource', 'onWarning'],
]
const NAMES: Record<string, keyof ImportedWeights> = {
  '': 'weights',
  weights: 'weights',
  weight: 'weights',
  coef: 'weights',
  bias: 'bias',
  intercept: 'bias',
  mean: 'mean',
  scale: 'scale',
  std: 'scale',
  scores: 'scores',
  classes: 'classes',
}
/** Of the scores' spread. Float32 sums over thousands of features differ by less. */
const SCORE_TOLERANCE = 1e-3

async function entriesIn(path: string): Promise<[string, unknown][]> {
  if (/\.json$/i.test(path)) {
    const json = await readJson(path)
    return Object.entries(isRecord(json) ? json : { weights: json })
  }
  return [...openTensorFile(path).tensors].map(([name, { shape, read }]) => {
    const [values, width] = [read(), shape[shape.length - 1]]
    const rows = shape.length === 2 && range(0, shape[0]).map((row) => values.subarray(row * width, (row + 1) * width))
    return [name, rows || values]
  })
}

/** A `state_dict` puts its module's name first, as in `linear.weight`. Anything else in it would change the scores. */
function underOwnNames(entries: [string, unknown][]): Partial<ImportedWeights> {
  const named = new Map<string, unknown>()
  for (const [key, value] of entries.filter(([, value]) => value !== undefined && value !== null)) {
    const last = key.replace(/^.*\.|_$/g, '')
    const name = Object.hasOwn(NAMES, last) ? NAMES[last] : undefined
    if (name && !named.has(name)) named.set(name, value)
    else
      throw new TriplineError(
        'unsupported',
        `cannot import ${key}: a probe is one linear layer, with weights, bias, and at will mean, scale, scores and classes`,
      )
  }
  return Object.fromEntries(named)
}

function flattened(name: string, given: unknown): number[] {
  if (typeof given === 'number' && Number.isFinite(given)) return [given]
  if (Array.isArray(given) || ArrayBuffer.isView(given))
    return Array.from(given as ArrayLike<unknown>).flatMap((item) => flattened(name, item))
  throw new TriplineError('bad-input', `${name}: expected finite numbers`)
}

/** Each output's weights, with the scaler folded in. */
function outputsOf(given: Partial<ImportedWeights>, shape: ActivationShape): LinearWeights[] {
  const size = rowSize(shape)
  const all = flattened('weights', given.weights)
  const [first] = Array.isArray(given.weights) ? given.weights : []
  const rowLength = typeof first === 'object' && typeof first[0] === 'number' ? first.length : all.length
  // One output may also come as [layers, hidden] or [features, 1].
  if (all.length !== size && (rowLength !== size || all.length % size)) {
    const factors = `${shape.readouts.length} readouts x ${shape.layers.length} layers x ${widthOf(shape)}`
    throw new TriplineError(
      'mismatch',
      `there are ${rowLength} weights an output, but ${factors} make ${size} features; name the layers and readouts that they read, and put outputs first`,
    )
  }
  const outputs = all.length / size
  const listed = (name: 'bias' | 'mean' | 'scale', count: number, usual: number): number[] => {
    const values = given[name] === undefined ? new Array(count).fill(usual) : flattened(name, given[name])
    if (values.length === count) return values
    throw new TriplineError('mismatch', `${name}: expected ${count} numbers, but there are ${values.length}`)
  }
  const [biases, mean, scale] = [listed('bias', outputs, 0), listed('mean', size, 0), listed('scale', size, 1)]
  if (!scale.every((value) => value > 0)) throw new TriplineError('bad-input', 'scale: expected positive numbers')
  return biases.map((bias, output) => {
    const weights = Float32Array.from(scale, (value, i) => all[output * size + i] / value)
    if (!weights.some(Boolean))
      throw new TriplineError('bad-input', 'weights: all are zero, so every row would score the same')
    return { weights, bias: bias - dot(weights, mean) }
  })
}

function targetFor(outputs: number, classes: unknown, options: ImportProbeOptions): ProbeTarget | undefined {
  const { target: column = 'label', task } = options
  if (task === 'regression' && outputs === 1) return { column }
  if (classes === undefined && outputs === 1 && options.target === undefined) return undefined
  const labels = Array.from(Object(classes) as ArrayLike<unknown>).flatMap((label) => tidyLabel(label) ?? [])
  const count = Math.max(2, outputs)
  if (task === 'regression' || labels.length !== count || new Set(labels).size !== count)
    throw new TriplineError(
      'mismatch',
      `weights with ${outputs} outputs take ${count} different classes, in their order`,
    )
  if (count === 2 && labels[1] === 'benign')
    throw new TriplineError('bad-input', 'these weights score benign rows high; negate them, and put benign first')
  return { column, classes: labels, ...(count === 2 && { positive: labels[1] }) }
}

/** Two outputs for two classes, as for a softmax, say no more than their difference. */
const difference = ([negative, positive]: LinearWeights[]): LinearWeights => ({
  weights: positive.weights.map((weight, i) => weight - negative.weights[i]),
  bias: positive.bias - negative.bias,
})

function requireSameScores(probe: Probe, activations: Activations, expected: number[]): void {
  const outputs = probe.heads.length
  const rows = expected.length / outputs
  if (!Number.isInteger(rows) || rows < 1 || rows > activations.rows.length)
    throw new TriplineError('mismatch', `scores: expected ${outputs} for each of up to ${activations.rows.length} rows`)
  const actual = activations.rows.slice(0, rows).flatMap(scorer(probe, activations))
  const spread = expected.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0)
  const wrong = actual.findIndex((value, i) => Math.abs(value - expected[i]) > SCORE_TOLERANCE * spread)
  if (wrong < 0) return
  throw new TriplineError(
    'mismatch',
    `row ${activations.rows[Math.floor(wrong / outputs)].id} scores ${actual[wrong].toPrecision(4)}, but you had ${expected[wrong].toPrecision(4)}; give the scaler's mean and scale, order features as [readouts, layers, hidden], save arrays in C order, and give logits, not probabilities`,
  )
}

function shapeFor({ activations, layers, readouts }: ImportProbeOptions): ActivationShape {
  if (!activations?.readouts?.length)
    throw new TriplineError('bad-input', 'activations: expected the pooled states that the weights were trained on')
  const { model, site, width } = activations
  const held = activations.readouts
  const shape = {
    model,
    ...(site && { site }),
    ...(width && { width }),
    layers: layers === undefined ? activations.layers : resolveLayers(layers, model.layers),
    readouts: readouts
      ? resolveReadouts(readouts.map((name) => held.find((each) => each.name === name) ?? name))
      : held,
    tokenLayers: [],
  }
  selector(activations, shape) // refuses layers and readouts that are not there
  return shape
}

/**
 * A probe from the weights of a linear model, or from a safetensors, .npy or JSON file of them. With `calibration` it
 * has a threshold, and the monitor serves it.
 */
export async function importProbe(source: ImportedWeights | string, options: ImportProbeOptions): Promise<Probe> {
  refuseUnknownOptions(options, OPTIONS, 'importProbe')
  const { activations, calibration, method } = options
  if (method !== undefined && !LINEAR_METHODS.includes(method))
    throw new TriplineError('bad-input', `method must be one of ${LINEAR_METHODS.join(', ')}`)
  const shape = shapeFor(options)
  const given = underOwnNames(typeof source === 'string' ? await entriesIn(source) : Object.entries(source))
  const outputs = outputsOf(given, shape)
  const isPair = outputs.length === 2 && options.task !== 'regression'
  const target = targetFor(isPair ? 1 : outputs.length, options.classes ?? given.classes, options)
  const { rows, runtime } = activations
  const probeWith = (own: LinearWeights[], target?: ProbeTarget): Probe => ({
    ...shape,
    ...(target && { target }),
    training: {
      seed: 0,
      dataHash: hashRows(rows, target),
      precision: runtime.precision,
      attacks: 0,
      harmless: 0,
      ...(method && { method }),
      seen: seenHashes(rows),
    },
    calibrations: [],
    heads: own.map((weights, output) => ({
      name: headName(target, output) ?? target?.column ?? 'attack',
      ...pooledBy(shape),
      kind: 'linear',
      ...weights,
    })),
  })
  const probe = probeWith(isPair ? [difference(outputs)] : outputs, target)
  if (given.scores !== undefined)
    requireSameScores(isPair ? probeWith(outputs) : probe, activations, flattened('scores', given.scores))
  return calibration ? calibrate(probe, calibration, options) : probe
}
