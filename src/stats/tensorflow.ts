import { createRequire } from 'node:module'
import type * as tfCore from '@tensorflow/tfjs-core'
import { messageOf, TriplineError } from '../core/errors.js'
import { BACKENDS, type Backend } from './backend.js'

export type TensorFlow = typeof tfCore

// Required, not imported: every TensorFlow.js package must meet the same copy of the core, and scoring needs none.
const require = createRequire(import.meta.url)
const NATIVE_PACKAGE = '@tensorflow/tfjs-node-gpu'

function nativeFault(): string | undefined {
  try {
    require(NATIVE_PACKAGE)
    return undefined
  } catch (error) {
    return messageOf(error).split('\n')[0]
  }
}

export async function loadTensorFlow(backend: Backend = 'auto'): Promise<TensorFlow> {
  if (!BACKENDS.includes(backend)) throw new TriplineError('bad-input', `backend must be one of ${BACKENDS.join(', ')}`)
  const tf: TensorFlow = require('@tensorflow/tfjs-core')
  require('@tensorflow/tfjs-layers') // registers the gradients, which the core alone does not
  const fault = backend === 'wasm' ? 'not asked for' : nativeFault()
  if (fault && backend === 'tensorflow') {
    throw new TriplineError('device', `the tensorflow backend needs \`npm install ${NATIVE_PACKAGE}\` (${fault})`)
  }
  if (fault) require('@tensorflow/tfjs-backend-wasm')
  const name = fault ? 'wasm' : 'tensorflow'
  if (tf.getBackend() !== name && !(await tf.setBackend(name)))
    throw new TriplineError('device', `the ${name} backend did not start`)
  return tf
}
