import { TriplineError } from '../../core/errors.js'
import type { ActivationShape } from '../activations.js'
import type { ModelIdentity, Runtime } from '../identity.js'
import { type LayerChoice, type ReadOptions, resolveLayers, resolveReadouts } from '../readouts.js'
import { finish } from '../steps.js'
import type { SuppliedRequest } from './request.js'
import { readDump } from './stacks.js'
import { readTensor } from './tensor.js'

/** What the first row holds, which every other row must hold too. */
function contentsOf(request: SuppliedRequest, blocks: number): { layers: number[]; hidden: number; isHalf: boolean } {
  const { format, layers = [], activations } = request
  if (format) {
    const dump = finish(readDump(request, format, blocks))
    return { ...dump, layers: dump.layers.filter((layer) => layer >= 0), isHalf: (dump.type ?? 'F32') !== 'F32' }
  }
  const { shape, type = 'F32' } = finish(readTensor(activations))
  return { layers, hidden: shape[shape.length - 1], isHalf: type !== 'F32' }
}

/**
 * What an import keeps: by default every layer that is there, with every readout of a prompt that the row allows.
 * Without weights to hash, a model that no probe vouches for is bound by its name alone.
 */
export function importShape(
  request: SuppliedRequest,
  known: ModelIdentity | number,
  reading: ReadOptions,
): ActivationShape & { runtime: Runtime } {
  const blocks = typeof known === 'number' ? known : known.layers
  const { layers: held, hidden, isHalf } = contentsOf(request, blocks)
  const name = request.model
  const model =
    typeof known === 'number' ? { name, checkpoint: `named:${name.toLowerCase()}`, layers: blocks, hidden } : known
  // A probe's own lists are taken as they are: they may hold the final norm's output, which is no block.
  const chosen = (choice: LayerChoice): number[] =>
    typeof choice === 'string' ? resolveLayers(choice, blocks) : [...choice]
  const tokenLayers = chosen(reading.tokenLayers ?? [])
  const isPooled = Boolean(reading.layers?.length || reading.readouts?.length) || tokenLayers.length === 0
  const usual = request.format
    ? request.input_span
      ? ['mean', 'max', 'last']
      : ['last']
    : [request.readout ?? []].flat()
  if (!(hidden > 0) || (isPooled && held.length === 0 && request.layers))
    throw new TriplineError('bad-activations', "the activations hold no block's output")
  return {
    model,
    layers: isPooled ? chosen(reading.layers ?? held) : [],
    readouts: isPooled ? resolveReadouts(reading.readouts ?? usual) : [],
    tokenLayers,
    runtime: {
      precision: request.precision ?? (isHalf ? 'fp16' : 'fp32'),
      provider: request.format ?? 'supplied',
      version: 'unknown',
    },
  }
}
