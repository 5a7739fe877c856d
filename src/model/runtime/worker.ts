import { parentPort } from 'node:worker_threads'
import { messageOf, TriplineError } from '../../core/errors.js'
import { Engine } from './engine.js'
import type { CallMessage, Calls, ReplyMessage } from './protocol.js'
import { needsUnsignedWeights, providerFault } from './sessions.js'

let engine: Engine

const calls: Calls = {
  providerFault,
  async open(settings) {
    const unsignedWeights = settings.manifest.precision === 'int8' && (await needsUnsignedWeights())
    engine = new Engine({ ...settings, unsignedWeights })
  },
  prepare: (depth) => engine.stages.prepare(depth),
  read: (request) => engine.read(request),
  logits: (request) => engine.logits(request),
  begin: (request, sampling) => engine.begin(request, sampling),
  nextToken: (sequence) => engine.nextToken(sequence),
  end: async (sequence) => engine.end(sequence),
  close: async () => engine?.stages.release(),
}

async function answer({ id, method, args }: CallMessage): Promise<ReplyMessage> {
  try {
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

let queue = Promise.resolve()
parentPort?.on('message', (message: CallMessage) => {
  queue = queue.then(async () => parentPort?.postMessage(await answer(message)))
})
