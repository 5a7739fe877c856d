import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { Span } from '../../core/span.js'
import { type ActivationShape, requireUsableVector, rowSize, type States } from '../activations.js'
import type { ModelIdentity } from '../identity.js'
import { type Pool, promptPool } from '../pools.js'
import { PooledStates } from '../runtime/pooling.js'
import { TokenStates } from '../runtime/token-states.js'
import type { Steps } from '../steps.js'
import type { SuppliedRequest } from './request.js'
import { type Dump, readDump } from './stacks.js'
import { readTensor, withAxes } from './tensor.js'

const mismatch = (message: string): TriplineError => new TriplineError('mismatch', message)

/** A stack can only name its model, so the name, or the checkpoint's hash, stands in for the identity. */
export function requireNamedModel({ name, checkpoint }: ModelIdentity, given: string): void {
  if (given.toLowerCase() === name.toLowerCase() || given === checkpoint) return
  throw mismatch(`activations of ${name} are needed, but these are of ${JSON.stringify(given)}`)
}

function requireWidth({ hidden }: ModelIdentity, width: number): void {
  if (width !== hidden) throw mismatch(`the model's hidden size is ${hidden}, but the activations' is ${width}`)
}

function indicesOf(wanted: readonly number[], held: readonly number[], { layers: blocks }: ModelIdentity): number[] {
  if (new Set(held).size < held.length) throw new TriplineError('bad-input', 'layers: name each layer only once')
  const indices = wanted.map((layer) => held.indexOf(layer))
  if (!indices.includes(-1)) return indices
  const names = (layers: readonly number[]): string =>
    layers
      .map((layer) => (layer < 0 ? 'embedding' : layer === blocks ? `${layer} (after the final norm)` : layer))
      .join() || 'none'
  const remedy =
    wanted.includes(blocks - 1) && !held.includes(blocks - 1) && held.includes(blocks)
      ? `; a state after the final norm is not block ${blocks - 1}'s output, which takes a forward hook`
      : ''
  throw mismatch(
    `in Tripline's numbering, layers ${names(wanted)} are needed, but the activations hold layers ${names(held)}${remedy}`,
  )
}

/** The stack has pooled already, and sends one vector for each readout and layer. */
function* pooledStates({ layers, readout, activations }: SuppliedRequest, shape: ActivationShape): Steps<States> {
  const { model } = shape
  if (!layers || !readout)
    throw new TriplineError('bad-input', `${layers ? 'readout' : 'layers'}: missing, and there is no format either`)
  const held = [readout].flat()
  if (new Set(held).size < held.length) throw new TriplineError('bad-input', 'readout: name each readout only once')
  const stray = layers.find((layer) => layer < 0 || layer > model.layers)
  if (stray) throw mismatch(`there is no layer ${stray}; the model's layers are 0 to ${model.layers - 1}`)
  const layerIndices = indicesOf(shape.layers, layers, model)
  const wanted = shape.readouts.map(({ name }) => name.toLowerCase())
  if (!wanted.every((name) => held.includes(name)))
    throw mismatch(`readouts ${wanted} are needed, but the activations hold ${held}`)

  const sent = yield* readTensor(activations)
  const tensor = withAxes(sent, ['readouts', 'layers', 'hidden'], { optional: 2 })
  if (tensor.shape[0] !== held.length || tensor.shape[1] !== layers.length) {
    const expected = [...(held.length > 1 ? [held.length] : []), layers.length, model.hidden]
    throw mismatch(`expected activations of shape [${expected.join(', ')}], but they are [${sent.shape.join(', ')}]`)
  }
  requireWidth(model, tensor.shape[2])
  const values = new Float32Array(rowSize(shape))
  for (const [r, name] of wanted.entries()) {
    for (const [l, layer] of layerIndices.entries())
      values.set(tensor.vector(held.indexOf(name), layer), (r * layerIndices.length + l) * model.hidden)
  }
  return { values, tokens: new Uint16Array() }
}

function inputOf({ input_span }: SuppliedRequest, length: number, shape: ActivationShape): Span {
  if (!input_span && (shape.tokenLayers.length || shape.readouts.some(({ kind }) => kind !== 'last')))
    throw new TriplineError(
      'bad-input',
      "input_span: the newest input's first token, and the one after its last, are needed",
    )
  const [start, end] = input_span ?? [0, length]
  if (start < end && end <= length) return { start, end }
  throw new TriplineError('bad-input', `input_span: [${start}, ${end}] is no span of a prompt of ${length} tokens`)
}

/** Reads a dump as a pass in this process would be read. States past the prompt, of decoded tokens, are ignored. */
function* dumpStates(dump: Dump, request: SuppliedRequest, shape: ActivationShape): Steps<States> {
  const { model, layers, readouts, tokenLayers } = shape
  const { promptTokens, stateCount } = dump
  const { first_token: first = 0 } = request
  const [pooled, kept] = [layers, tokenLayers].map((wanted) => indicesOf(wanted, dump.layers, model))
  if (first + stateCount < promptTokens) {
    throw new TriplineError(
      'bad-activations',
      `there are fewer states than tokens: ${stateCount} for ${promptTokens - first}; prefix caching and chunked prefill drop states`,
    )
  }
  requireWidth(model, dump.hidden)
  const input = inputOf(request, promptTokens, shape)
  const pools = readouts.map((readout): Pool => {
    if (readout.kind !== 'question') return promptPool(readout, promptTokens, input)
    throw mismatch(
      `the readout ${readout.name} follows a question put after the prompt, but these states are the prompt's`,
    )
  })
  const from = Math.min(kept.length ? input.start : promptTokens, ...pools.map(({ positions }) => positions[0]))
  if (from < first)
    throw new TriplineError('bad-activations', `states are needed from token ${from} on, but these start at ${first}`)

  const vectors = new PooledStates(pools, pooled.length, model.hidden)
  const tokens = new TokenStates(input.start, promptTokens, kept.length, model.hidden)
  const everyPool = range(0, pools.length)
  for (let position = from; position < promptTokens; position++) {
    // Checked one by one, because pooling would hide a token that is all zeros.
    const stateAt = (layer: number): Float32Array =>
      requireUsableVector(dump.state(layer, position - first), `layer ${dump.layers[layer]}, token ${position}`)
    if (vectors.wants(everyPool, position)) vectors.add(everyPool, [position], pooled.map(stateAt))
    if (tokens.wants(position)) tokens.add([position], kept.map(stateAt))
    yield
  }
  return { values: vectors.values, tokens: tokens.values }
}

/** What `shape` reads, from what a stack sent. */
export function* suppliedStates(request: SuppliedRequest, shape: ActivationShape): Steps<States> {
  requireNamedModel(shape.model, request.model)
  if (request.format)
    return yield* dumpStates(yield* readDump(request, request.format, shape.model.layers), request, shape)
  if (shape.tokenLayers.length === 0) return yield* pooledStates(request, shape)
  throw mismatch(
    `every token at layers ${shape.tokenLayers} is needed, but these activations have no format, so they are pooled`,
  )
}
