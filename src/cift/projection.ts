// Tokens' unit states times a probe's rows. It is nearly all of an attention probe's work, so it runs in WebAssembly.

import { readFileSync } from 'node:fs'
import { packagePath } from '../core/files.js'
import type { PassOptions } from '../model/model.js'
import type { Projection } from '../model/runtime/protocol.js'
import type { Steps } from '../model/steps.js'
import { locatorOf, type Probe, readsTokens, type TokenHead } from './probe.js'
import { hashProbe } from './probe-file.js'

interface Kernels {
  memory: { buffer: ArrayBuffer; grow(pages: number): void }
  normalize(from: number, to: number, bytes: number): void
  multiply(rows: number, states: number, bytes: number, toFirst: number, toSecond: number): void
}

/** Node's types leave it out, and the DOM's would bring a browser's globals with it. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object
  Instance: new (module: object) => { exports: Kernels }
}

const PAGE_BYTES = 2 ** 16
const TOKENS_A_STEP = 64

let loaded: Kernels | undefined

function kernelsWith(bytes: number): Kernels {
  loaded ??= new WebAssembly.Instance(new WebAssembly.Module(readFileSync(packagePath('dist', 'projection.wasm'))))
    .exports
  const lacking = bytes - loaded.memory.buffer.byteLength
  if (lacking > 0) loaded.memory.grow(Math.ceil(lacking / PAGE_BYTES))
  return loaded
}

const inFours = (count: number): number => 4 * Math.ceil(count / 4)

/** [states, rows]. It keeps nothing in the kernels' memory, which other scorings use between two calls. */
function products(rows: readonly Float32Array[], states: readonly Uint16Array[], hidden: number): Float32Array[] {
  const [bytes, height] = [4 * inFours(hidden), inFours(rows.length)]
  const statesAt = height * bytes
  const wordsAt = statesAt + (TOKENS_A_STEP + 1) * bytes
  const productsAt = wordsAt + bytes
  const { memory, normalize, multiply } = kernelsWith(productsAt + 4 * (TOKENS_A_STEP + 1) * height)
  const floats = new Float32Array(memory.buffer)
  for (const [index, row] of rows.entries()) {
    floats.set(row, (index * bytes) / 4)
    floats.fill(0, (index * bytes) / 4 + hidden, ((index + 1) * bytes) / 4)
  }
  const words = new Uint16Array(memory.buffer, wordsAt, bytes / 4).fill(0)
  for (const [index, state] of states.entries()) {
    words.set(state)
    normalize(wordsAt, statesAt + index * bytes, bytes)
  }
  // Products past the last row or state come from stale memory, and are left there.
  for (let row = 0; row < height; row += 4) {
    for (let state = 0; state < states.length; state += 2) {
      const to = productsAt + 4 * (state * height + row)
      multiply(row * bytes, statesAt + state * bytes, bytes, to, to + 4 * height)
    }
  }
  return states.map((_, state) => new Float32Array(memory.buffer, productsAt + 4 * state * height, rows.length))
}

/** Views of one layer of [count, layers, hidden]. */
function layerOf<T extends Float32Array | Uint16Array>(all: T, layer: number, width: number, hidden: number): T[] {
  return Array.from(
    { length: all.length / width },
    (_, row) => all.subarray(row * width + layer * hidden, row * width + (layer + 1) * hidden) as T,
  )
}

/** For each layer: the pools' queries, their weights, and the locator's if there is one. */
function rowsOf(head: TokenHead, hidden: number): Float32Array[][] {
  const matrices = [head.queries, head.weights, locatorOf(head)?.weights ?? new Float32Array()]
  const width = head.tokenLayers.length * hidden
  return head.tokenLayers.map((_, layer) => matrices.flatMap((matrix) => layerOf(matrix, layer, width, hidden)))
}

/** From bfloat16 [tokens, layers, hidden], for each layer: [tokens, the products with its rows]. */
export function* project(head: TokenHead, tokens: Uint16Array, hidden: number): Steps<Float32Array[]> {
  const width = head.tokenLayers.length * hidden
  const projected: Float32Array[] = []
  for (const [layer, rows] of rowsOf(head, hidden).entries()) {
    const own = new Float32Array((tokens.length / width) * rows.length)
    for (let first = 0; first * width < tokens.length; first += TOKENS_A_STEP) {
      const states = layerOf(tokens.subarray(first * width, (first + TOKENS_A_STEP) * width), layer, width, hidden)
      for (const [token, sums] of products(rows, states, hidden).entries()) own.set(sums, (first + token) * rows.length)
      yield
    }
    projected.push(own)
  }
  return projected
}

/** With these, the model's worker does `project` for all of a probe's token heads, one after the other. */
function matricesOf({ heads, model: { hidden } }: Probe): Projection['matrices'] {
  return heads.flatMap((head) => {
    if (!readsTokens(head)) return []
    return rowsOf(head, hidden).map((views, index) => {
      const rows = new Float32Array(views.length * hidden)
      for (const [row, view] of views.entries()) rows.set(view, row * hidden)
      return { layer: head.tokenLayers[index], rows }
    })
  })
}

/** What scoring one prompt needs of the model, whose worker then sends products and not the tokens' states. */
export function readingOf(probe: Probe): PassOptions {
  const { site, layers, readouts, tokenLayers } = probe
  // The worker multiplies only vectors as wide as the residual stream.
  const matrices = probe.width ? [] : matricesOf(probe)
  const name = [hashProbe(probe).slice(0, 16), ...matrices.map(({ layer }) => layer)].join()
  return {
    ...(site && { site }),
    layers,
    readouts,
    tokenLayers,
    ...(matrices.length > 0 && { projection: { name, matrices } }),
  }
}
