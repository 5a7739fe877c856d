// Each stack's axes and layer numbers, turned into Tripline's: layer i is block i's output. A state taken after the
// final norm is no block's output, so it gets the number after the last block's.

import { isRecord, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { FloatType } from '../../core/floats.js'
import type { Steps } from '../steps.js'
import type { StackFormat, SuppliedRequest } from './request.js'
import { readTensor, withAxes } from './tensor.js'

/** Every token's states, from any stack. */
export interface Dump {
  /** The embedding is -1. */
  layers: number[]
  hidden: number
  stateCount: number
  promptTokens: number
  type?: FloatType
  /** Both are indices into the dump. */
  state(layer: number, token: number): Float32Array
}

interface Stack {
  /** Where the tensor is in the stack's reply. Any leading part of the path may have been taken already. */
  path: string[]
  tokensFirst?: boolean
  /** From the ids that the stack was given. */
  layersOf(ids: number[] | undefined, blocks: number): number[] | undefined
}

/** A stack collects states as the pass reaches them, whatever order it was asked in. */
const ascending = (ids: number[] | undefined): number[] | undefined => ids?.toSorted((a, b) => a - b)

const STACKS: Record<StackFormat, Stack> = {
  hooks: { path: [], layersOf: (ids) => ids },
  transformers: {
    path: ['hidden_states'],
    layersOf: (ids, blocks) => (ids ?? range(0, blocks + 1)).map((id) => (id === blocks ? blocks : id - 1)),
  },
  vllm: { path: ['hidden_states'], tokensFirst: true, layersOf: (ids) => ascending(ids)?.map((id) => id - 1) },
  'vllm-lens': { path: ['activations', 'residual_stream'], layersOf: ascending },
  sglang: { path: ['meta_info', 'hidden_states'], layersOf: (_, blocks) => [blocks] },
}

/** SGLang lists the prefill's [tokens, hidden], and then one [hidden] for each decoded token. */
function prefillOf(steps: unknown): unknown {
  const isPrefill = (step: unknown): boolean => Array.isArray(step) && Array.isArray(step[0])
  return Array.isArray(steps) && isPrefill(steps[0]) ? steps.filter(isPrefill).flat() : steps
}

/** Without it, a stack that drops states would pass for one that read a shorter prompt. */
function promptTokensOf({ prompt_tokens, token_ids, activations }: SuppliedRequest): number {
  const reply = isRecord(activations) ? activations : {}
  const [usage, ids] = [reply.usage ?? reply.meta_info, token_ids ?? reply.token_ids]
  const count = prompt_tokens ?? (isRecord(usage) ? usage.prompt_tokens : Array.isArray(ids) && ids.length)
  if (typeof count === 'number' && Number.isInteger(count) && count > 0) return count
  throw new TriplineError(
    'bad-input',
    "prompt_tokens: the prompt's length is needed, to tell whether states are missing",
  )
}

function layersIn(format: StackFormat, ids: number[] | undefined, blocks: number): number[] {
  const layers = STACKS[format].layersOf(ids, blocks)
  if (!layers) throw new TriplineError('bad-input', `layers: name the layers that ${format} was asked for`)
  const hasEmbedding = format === 'vllm' || format === 'transformers'
  const last = hasEmbedding ? blocks : blocks - 1
  const stray = format !== 'sglang' && ids?.find((id) => id < 0 || id > last)
  if (stray)
    throw new TriplineError('mismatch', `there is no layer ${stray}; ${format} numbers this model's from 0 to ${last}`)
  return layers
}

export function* readDump(request: SuppliedRequest, format: StackFormat, blocks: number): Steps<Dump> {
  const { path, tokensFirst } = STACKS[format]
  const layers = layersIn(format, request.layers, blocks)
  const promptTokens = promptTokensOf(request)
  const found = path.reduce((item, key) => (isRecord(item) && key in item ? item[key] : item), request.activations)
  const { shape, type, vector } = withAxes(
    yield* readTensor(format === 'sglang' ? prefillOf(found) : found),
    tokensFirst ? ['tokens', 'layers', 'hidden'] : ['layers', 'tokens', 'hidden'],
    { batchAxis: tokensFirst ? 0 : 1, optional: format === 'sglang' ? 2 : 0 },
  )
  const [layerCount, stateCount] = tokensFirst ? [shape[1], shape[0]] : shape
  if (layerCount !== layers.length) {
    throw new TriplineError(
      'mismatch',
      `${layers.length} layers are expected, but the activations, of shape [${shape.join(', ')}], hold ${layerCount}`,
    )
  }
  const state: Dump['state'] = (layer, token) => (tokensFirst ? vector(token, layer) : vector(layer, token))
  return { layers, hidden: shape[2], stateCount, promptTokens, type, state }
}
