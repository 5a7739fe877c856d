import { parentPort } from 'node:worker_threads'
import { isRecord } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { requireUsableStates } from '../activations.js'
import { PromptEncoder } from '../prompt/encoder.js'
import { Engine } from './engine.js'
import type {
  CallMessage,
  Calls,
  PassRequest,
  PassResult,
  ReplyMessage,
  RowRequest,
  WorkerSettings,
} from './protocol.js'
import { needsUnsignedWeights, providerFault } from './sessions.js'

let settings: WorkerSettings
let encoder: PromptEncoder
let engine: Engine
/** The flag of the call that is being answered. */
let aborted: Int32Array | undefined

function throwIfAborted(): void {
  if (aborted && Atomics.load(aborted, 0)) throw new TriplineError('runtime', 'the call was aborted')
}

function passOf({ row, plan: { layers, readouts, tokenLayers } }: RowRequest): PassRequest {
  const { ids, input, taps, scope } = encoder.encode(row, readouts)
  const sharedTokens = settings.sharePrefixes ? scope.sharedTokens : 0
  return { ids, layers, taps, tokenLayers, tokensFrom: input.start, scope: { ...scope, sharedTokens } }
}

function checked(result: PassResult, { plan }: RowRequest): PassResult {
  requireUsableStates(result, { model: settings.identity, ...plan })
  return result
}

const calls: Calls = {
  providerFault,
  async open(given) {
    settings = given
    const { manifest, files } = settings
    const unsignedWeights = manifest.precision === 'int8' && (await needsUnsignedWeights())
    encoder = new PromptEncoder(manifest.model, manifest.architecture, files)
    engine = new Engine({ ...settings, unsignedWeights }, throwIfAborted)
  },
  async prepare(depth) {
    encoder.prepare()
    await engine.stages.prepare(depth)
  },
  read: async (request) => checked(await engine.read(passOf(request)), request),
  logits: (request) => engine.logits(passOf(request)),
  begin: async (sequence, request, sampling) =>
    checked(await engine.begin(sequence, passOf(request), sampling), request),
  nextToken: (sequence) => engine.nextToken(sequence),
  end: async (sequence) => engine.end(sequence),
  close: async () => engine?.stages.release(),
}

async function answer({ id, method, args, aborted: flag }: CallMessage): Promise<ReplyMessage> {
  aborted = flag
  try {
    throwIfAborted()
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

/** A long prompt's states are handed over, because copying them would hold up the main thread. */
function transfersOf({ result }: ReplyMessage): ArrayBuffer[] {
  return isRecord(result) && result.tokens instanceof Uint16Array ? [result.tokens.buffer as ArrayBuffer] : []
}

let queue = Promise.resolve()
parentPort?.on('message', (message: CallMessage) => {
  queue = queue.then(async () => {
    const reply = await answer(message)
    parentPort?.postMessage(reply, transfersOf(reply))
  })
})
