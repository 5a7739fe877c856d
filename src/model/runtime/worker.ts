import { setImmediate as nextTurn } from 'node:timers/promises'
import { isRecord } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { requireUsableStates } from '../activations.js'
import { type Adapter, readAdapter } from '../adapters.js'
import { PromptEncoder } from '../prompt/encoder.js'
import { siteOf, siteWidth } from '../sites.js'
import { openArrayWriter } from './array-pipe.js'
import { Batch } from './batch.js'
import { Engine } from './engine.js'
import { startHeartbeat } from './heartbeat.js'
import { unembed } from './logits.js'
import { Passes } from './passes.js'
import { Projector } from './projector.js'
import type {
  AbortMessage,
  CallMessage,
  Calls,
  PassRequest,
  PassResult,
  ReplyMessage,
  RowRequest,
  WorkerSettings,
} from './protocol.js'
import { hookedSite, readsPlainRows } from './readers.js'
import { scheduler } from './scheduler.js'
import { needsUnsignedWeights, providerFault } from './sessions.js'
import { sweep, sweepCuts } from './sweep.js'

type Queued = CallMessage & { isAborted?: boolean }

const countStep = startHeartbeat()
const writeArrays = openArrayWriter()

let settings: WorkerSettings
let encoder: PromptEncoder
let engine: Engine
let passes: Passes
let batch: Batch
let projector: Projector
/** Calls in the order they came, the one being answered among them. */
const queued = new Map<number, Queued>()
let current: Queued | undefined
/** Reads that were run in a pack, ahead of their turn. */
const packed = new WeakMap<RowRequest, PassResult>()

async function throwIfAborted(): Promise<void> {
  countStep()
  await nextTurn() // lets messages in
  if (current?.isAborted) throw new TriplineError('runtime', 'the call was aborted')
}

function* waitingReads(first: RowRequest): Generator<RowRequest> {
  yield first
  for (const { method, args, isAborted } of queued.values())
    if (method === 'read' && !isAborted && args[0] !== first) yield args[0] as RowRequest
}

/** Runs the read whose turn it is together with the waiting ones of its kind, as far as they fit. */
async function readPack(first: RowRequest): Promise<void> {
  const requests: RowRequest[] = []
  const kindOf = ({ plan, adapter }: RowRequest): string =>
    JSON.stringify([plan.site, plan.layers, plan.tokenLayers, adapter])
  const mayJoin = (request: RowRequest): boolean =>
    !packed.has(request) &&
    !request.interventions?.length &&
    readsPlainRows({ site: request.plan.site, trace: request.trace }) &&
    kindOf(request) === kindOf(first)
  function* packable(): Generator<PassRequest> {
    for (const request of mayJoin(first) ? waitingReads(first) : []) {
      if (!mayJoin(request)) continue
      requests.push(request)
      try {
        yield passes.plain(request)
      } catch {
        return // a bad row fails when its turn comes
      }
    }
  }
  for (const [index, result] of (await engine.readPack(packable())).entries()) packed.set(requests[index], result)
}

async function finished(result: PassResult, { plan, projection }: RowRequest): Promise<PassResult> {
  const width = siteWidth(siteOf(plan), settings.manifest.architecture)
  requireUsableStates(result, { model: settings.identity, ...plan, width })
  if (!projection) return result
  const projected = await projector.project(projection, result.tokens, plan.tokenLayers)
  return { ...result, tokens: new Uint16Array(), projected }
}

async function read(request: RowRequest, reply?: number[]): Promise<PassResult> {
  const pass = await passes.of(request, reply)
  return finished(
    {
      ...(await engine.read(pass)),
      ...(pass.trace && { tracedTokens: passes.describe(pass.ids, pass.trace.positions) }),
    },
    request,
  )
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
    passes = new Passes(encoder, engine, settings.sharePrefixes)
    batch = new Batch(engine)
    projector = new Projector(manifest.architecture.hidden, settings.threads)
  },
  loadProjection: (projection) => projector.learn(projection),
  async prepare(depth, site) {
    encoder.prepare()
    engine.stages.useHooks({ read: [hookedSite({ site })] })
    await engine.stages.prepare(depth)
  },
  async read(request) {
    if (queued.size > 1 || request.resumeKey !== undefined) await readPack(request)
    const result = packed.get(request)
    return result ? finished(result, request) : read(request)
  },
  trace: (request, reply) => read(request, reply === undefined ? [] : passes.replyOf(request, reply)),
  async tokenTexts(row) {
    const { ids, input } = encoder.encode(row)
    return encoder.tokenizer.textsOf(ids, input.start)
  },
  tokensAt: async (request, places) => passes.tokensAt(request, places),
  async logits(request) {
    const logits = await engine.logits(await passes.of(request))
    if (logits.every(Number.isFinite)) return logits
    throw new TriplineError('bad-activations', "the model's logits hold NaN or infinity")
  },
  begin: async (sequence, request, decoding) =>
    finished(await engine.begin(sequence, await passes.of(request), decoding), request),
  nextToken: (sequence) => engine.nextToken(sequence),
  end: async (sequence) => engine.end(sequence),
  async likelihood(request, reply) {
    const ids = passes.replyOf(request, reply)
    return engine.score(await passes.of(request, ids.slice(0, -1)), { ids })
  },
  async sweep(request, variants, answer, versus) {
    const ids = passes.replyOf(request, answer)
    engine.stages.cutAt(sweepCuts(settings.identity.layers))
    const pass = await passes.of(request, ids.slice(0, -1), variants)
    return sweep(engine, pass, pass.variants, { ids, versus })
  },
  unembed: (states, options) => unembed(engine.stages, states, options, throwIfAborted),
  join: async (sequence, request, decoding) => batch.join(sequence, await passes.of(request), decoding),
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
function send(message: ReplyMessage): Promise<unknown> {
  return new Promise((sent) => process.send?.(message, sent))
}

async function reply({ id, result, error }: ReplyMessage): Promise<unknown> {
  const { tokens, traced, ...rest }: Partial<PassResult> = isRecord(result) ? result : {}
  if (!(tokens instanceof Uint16Array) && !traced) return send({ id, result, error })
  const sizes = traced?.map((pieces) => pieces.reduce((sum, { byteLength }) => sum + byteLength, 0))
  await send({ id, result: rest, arrays: { tokens: tokens?.byteLength, traced: sizes } })
  return writeArrays([...(tokens?.length ? [tokens] : []), ...(traced?.flat() ?? [])])
}

let queue = Promise.resolve()
const nextOf = scheduler<Queued>(({ args: [request] }) => packed.has(request as RowRequest))
process.on('message', (message: CallMessage | AbortMessage) => {
  if ('abort' in message) {
    const call = queued.get(message.abort)
    if (call) call.isAborted = true
    return
  }
  queued.set(message.id, message)
  queue = queue.then(async () => {
    await nextTurn() // lets in the calls that came during the last one
    current = nextOf(queued.values())
    await reply(await answer(current))
    queued.delete(current.id)
  })
})

// Ctrl-C reaches the whole process group, and a server that is shutting down still has replies to finish.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {})
process.on('disconnect', () => process.exit())
