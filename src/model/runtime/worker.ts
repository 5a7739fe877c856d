import { setImmediate as nextTurn } from 'node:timers/promises'
import { isRecord } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { requireUsableStates } from '../activations.js'
import { type Adapter, readAdapter } from '../adapters.js'
import { type Donors, placeEdits } from '../interventions/place-edits.js'
import { PromptEncoder } from '../prompt/encoder.js'
import { Batch } from './batch.js'
import { Engine } from './engine.js'
import type {
  AbortMessage,
  CallMessage,
  Calls,
  PassRequest,
  PassResult,
  PieceMessage,
  ReplyMessage,
  RowRequest,
  WorkerSettings,
} from './protocol.js'
import { needsUnsignedWeights, providerFault } from './sessions.js'

const PIECE_VALUES = 2 ** 17

let settings: WorkerSettings
let encoder: PromptEncoder
let engine: Engine
let batch: Batch
/** Calls in the order they came, so the first is the one being answered. True for those that were aborted. */
const queued = new Map<number, boolean>()

async function throwIfAborted(): Promise<void> {
  await nextTurn() // lets messages in
  if (queued.values().next().value) throw new TriplineError('runtime', 'the call was aborted')
}

const donors: Donors = {
  encode: (row) => encoder.encode(row),
  async statesOf(row, positions, layers) {
    const pass = await passOf({ row, plan: { layers, readouts: [], tokenLayers: [] } })
    const taps = positions.map((position) => ({ positions: [position], pooling: 'mean' as const }))
    return (await engine.read({ ...pass, taps })).values
  },
}

async function passOf({ row, plan, interventions = [], adapter }: RowRequest): Promise<PassRequest> {
  const { layers, readouts, tokenLayers } = plan
  const { ids, input, taps, scope } = encoder.encode(row, readouts)
  const sharedTokens = settings.sharePrefixes ? scope.sharedTokens : 0
  const edits = await placeEdits(interventions, { ids, input }, donors)
  return { ids, layers, taps, tokenLayers, tokensFrom: input.start, scope: { ...scope, sharedTokens, adapter }, edits }
}

function checked(result: PassResult, { plan }: RowRequest): PassResult {
  requireUsableStates(result, { model: settings.identity, ...plan })
  return result
}

const calls: Calls = {
  providerFault,
  needsUnsignedWeights,
  async open(given) {
    settings = given
    const { manifest, files } = settings
    const unsignedWeights = manifest.precision === 'int8' && (await needsUnsignedWeights())
    encoder = new PromptEncoder(manifest.model, manifest.architecture, files)
    const adapters = new Map<string, Adapter>()
    for (const [name, files] of Object.entries(settings.adapters))
      adapters.set(name, await readAdapter(files, manifest.architecture))
    engine = new Engine({ ...settings, unsignedWeights }, throwIfAborted, adapters)
    batch = new Batch(engine)
  },
  async prepare(depth) {
    encoder.prepare()
    await engine.stages.prepare(depth)
  },
  read: async (request) => checked(await engine.read(await passOf(request)), request),
  async logits(request) {
    const logits = await engine.logits(await passOf(request))
    if (logits.every(Number.isFinite)) return logits
    throw new TriplineError('bad-activations', "the model's logits hold NaN or infinity")
  },
  begin: async (sequence, request, sampling) =>
    checked(await engine.begin(sequence, await passOf(request), sampling), request),
  nextToken: (sequence) => engine.nextToken(sequence),
  end: async (sequence) => engine.end(sequence),
  async likelihood(request, text) {
    const pass = await passOf(request)
    const reply = encoder.encodeReply(text, pass.ids.length)
    return engine.likelihood({ ...pass, ids: [...pass.ids, ...reply] }, reply.length)
  },
  join: async (sequence, request, sampling) => batch.join(sequence, await passOf(request), sampling),
  step: (sequences) => batch.step(sequences),
  keep: async (sequences) => batch.keep(sequences),
  close: async () => engine?.stages.release(),
}

async function answer({ id, method, args }: CallMessage): Promise<ReplyMessage> {
  try {
    await throwIfAborted()
    return { id, result: await (calls[method] as (...values: unknown[]) => Promise<unknown>)(...args) }
  } catch (error) {
    const isOurs = error instanceof TriplineError
    return {
      id,
      error: {
        code: isOurs ? error.code : 'runtime',
        message: `${isOurs ? '' : 'ONNX Runtime failed: '}${messageOf(error)}`,
      },
    }
  }
}

/** Awaited, because nothing is written while the next call blocks. */
function send(message: ReplyMessage | PieceMessage): Promise<unknown> {
  return new Promise((sent) => process.send?.(message, sent))
}

async function reply({ id, result, error }: ReplyMessage): Promise<void> {
  if (isRecord(result) && result.tokens instanceof Uint16Array) {
    const { tokens, ...rest } = result
    for (let start = 0; start < tokens.length; start += PIECE_VALUES)
      await send({ id, piece: tokens.subarray(start, start + PIECE_VALUES), start, total: tokens.length })
    await send({ id, result: rest })
  } else await send({ id, result, error })
}

let queue = Promise.resolve()
process.on('message', (message: CallMessage | AbortMessage) => {
  if ('abort' in message) {
    if (queued.has(message.abort)) queued.set(message.abort, true)
    return
  }
  queued.set(message.id, false)
  queue = queue.then(async () => {
    await reply(await answer(message))
    queued.delete(message.id)
  })
})

// Ctrl-C reaches the whole process group, and a server that is shutting down still has replies to finish.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {})
process.on('disconnect', () => process.exit())
