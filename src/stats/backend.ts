export const BACKENDS = ['auto', 'tensorflow', 'wasm'] as const

/** `tensorflow` is the native one, from the optional package @tensorflow/tfjs-node-gpu. `auto` takes it if it loads. */
export type Backend = 'auto' | 'tensorflow' | 'wasm'
