import { setImmediate as nextTurn } from 'node:timers/promises'
import { isRecord } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { requireUsableStates } from '../activations.js'
import { type Adapter, readAdapter } from '../adapters.js'
import { type Donors, placeEdits } from '../interventions/place-edits.js'
import { PromptEncoder } from '../prompt/encoder.js'
import { Batch } from './batch.js'
import { Engine } from './engine.js'
import { startHeartbeat } from './heartbeat.js'
import { Projector } from './projector.js'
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

const countStep = startHeartbeat()

let settings: WorkerSettings
let encoder: PromptEncoder
let engine: Engine
let batch: Batch
let projector: Projector
/** Calls in the order they came, so the first is the one being answered. */
const queued = new Map<number, CallMessage & { isAborted?: boolean }>()
/** What has been done for reads ahead of their turn. */
const encoded = new WeakMap<RowRequest, PassRequest>()
const packed = new WeakMap<RowRequest, PassResult>()

async function throwIfAborted(): Promise<void> {
  countStep()
  await nextTurn() // lets messages in
  if (queued.values().next().value?.isAborted) throw new TriplineError('runtime', 'the call was aborted')
}

const donors: Donors = {
  encode: (row) => encoder.encode(row),
  async statesOf(row, positions, layers) {
    const pass = await passOf({ row, plan: { layers, readouts: [], tokenLayers: [] } })
    const pools = positions.map((position) => ({ positions: [position], pooling: 'mean' as const }))
    return (await engine.read({ ...pass, pools })).values
  },
}

function plainPassOf(request: RowRequest): PassRequest {
  let pass = encoded.get(request)
  if (!pass) {
    const { layers, readouts, tokenLayers } = request.plan
    const { ids, input, pools, scope } = encoder.encode(request.row, readouts)
    const sharedTokens = settings.sharePrefixes ? scope.sharedTokens : 0
    const own = { ...scope, sharedTokens, adapter: request.adapter }
    pass = {
      ids,
      input,
      layers,
      pools,
      tokenLayers,
      scope: own,
      edits: [],
      ...(request.skipsCache && { reusable: input.start }),
    }
    encoded.set(request, pass)
  }
  return pass
}

async function passOf(request: RowRequest): Promise<PassRequest> {
  const pass = plainPassOf(request)
  return { ...pass, edits: await placeEdits(request.interventions ?? [], pass, donors) }
}

/** Runs the read whose turn it is together with those right behind it, as far as they are of a kind and fit. */
async function readPack(): Promise<void> {
  const requests: RowRequest[] = []
  const kindOf = ({ plan, adapter }: RowRequest): string => JSON.stringify([plan.layers, plan.tokenLayers, adapter])
  function* passes(): Generator<PassRequest> {
    for (const { method, args, isAborted } of queued.values()) {
      const request = args[0] as RowRequest
      if (method !== 'read' || isAborted || request.interventions?.length) return
      if (kindOf(request) !== kindOf(requests[0] ?? request)) return
      requests.push(request)
      try {
        yield plainPassOf(request)
      } catch {
        return // a bad row fails when its turn comes
      }
    }
  }
  for (const [index, result] of (await engine.readPack(passes())).entries()) packed.set(requests[index], result)
}

async function finished(result: PassResult, { plan, projection }: RowRequest): Promise<PassResult> {
  requireUsableStates(result, { model: settings.identity, ...plan })
  if (!projection) return result
  const projected = await projector.project(projection, result.tokens, plan.tokenLayers)
  return { ...result, tokens: new Uint16Array(), projected }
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
    projector = new Projector(manifest.architecture.hidden, settings.threads)
  },
  loadProjection: (projection) => projector.learn(projection),
  async prepare(depth) {
    encoder.prepare()
    await engine.stages.prepare(depth)
  },
  async read(request) {
    if (!packed.has(request) && queued.size > 1) await readPack()
    return finished(packed.get(request) ?? (await engine.read(await passOf(request))), request)
  },
  async tokenTexts(row) {
    const { ids, input } = encoder.encode(row)
    return encoder.tokenizer.textsOf(ids, input.start)
  },
  async logits(request) {
    const logits = await engine.logits(await passOf(request))
    if (logits.every(Number.isFinite)) return logits
    throw new TriplineError('bad-activations', "the model's logits hold NaN or infinity")
  },
  begin: async (sequence, request, sampling) =>
    finished(await engine.begin(sequence, await passOf(request), sampling), request),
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
  close: async () => {}, // the process is then ended, which frees its sessions sooner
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
    const call = queued.get(message.abort)
    if (call) call.isAborted = true
    return
  }
  queued.set(message.id, message)
  queue = queue.then(async () => {
    await reply(await answer(message))
    queued.delete(message.id)
  })
})

// Ctrl-C reaches the whole process group, and a server that is shutting down still has replies to finish.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {})
process.on('disconnect', () => process.exit())
