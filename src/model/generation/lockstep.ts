import { setImmediate as nextTurn } from 'node:timers/promises'
import { isInstruction } from '../../core/conversation.js'
import { hashJson } from '../../core/hash.js'
import type { WorkerClient } from '../runtime/client.js'
import type { Decoding, Joined, RowRequest, Sampled } from '../runtime/protocol.js'

interface Pending<T> {
  resolve(value: T): void
  reject(error: unknown): void
}

interface Waiting extends Pending<Joined> {
  sequence: number
  request: RowRequest
  decoding: Decoding
  signal?: AbortSignal
  /** Equal for prompts that open alike. Mixed with others they would share no trunk, and each step would read it once a lane. */
  kind: string
}

/** How many later prompts may go ahead of the first in line. */
const MOST_OVERTAKING = 64

/** Every lane is padded to the longest, so prompts with more characters than this after their opening go apart. */
const SHORT_PROMPT = 1000

function kindOf({ row, adapter }: RowRequest): string {
  if (!('messages' in row)) return hashJson([adapter])
  const rest = row.messages.filter((message) => !isInstruction(message))
  return hashJson([adapter, row.tools, row.messages.filter(isInstruction), JSON.stringify(rest).length > SHORT_PROMPT])
}

/** Drives the worker's batch: lets waiting prompts in while there is room, and steps once every lane wants a token. */
export class Lockstep {
  readonly #waiting: Waiting[] = []
  /** A lane has a promise here while it wants a token. */
  readonly #lanes = new Map<number, Pending<Sampled> | undefined>()
  #isRunning = false
  /** Until a lane leaves, the worker would turn the next prompt away again. */
  #isFull = false
  #hasLeavers = false
  #kind = ''
  #overtakings = 0

  constructor(readonly worker: WorkerClient) {}

  join(sequence: number, request: RowRequest, decoding: Decoding, signal?: AbortSignal): Promise<Joined> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ sequence, request, decoding, signal, kind: kindOf(request), resolve, reject })
      void this.#run()
    })
  }

  nextToken(sequence: number): Promise<Sampled> {
    return new Promise((resolve, reject) => {
      this.#lanes.set(sequence, { resolve, reject })
      void this.#run()
    })
  }

  leave(sequence: number): void {
    if (!this.#lanes.delete(sequence)) return
    this.#isFull = false
    this.#hasLeavers = true
    void this.#run()
  }

  async #run(): Promise<void> {
    if (this.#isRunning) return
    this.#isRunning = true
    for (;;) {
      await nextTurn() // so that replies can take their token and ask again
      const wanting = [...this.#lanes.values()]
      const next = this.#next()
      if (this.#hasLeavers) await this.#drop()
      else if (next) await this.#admit(next)
      else if (wanting.length > 0 && wanting.every(Boolean)) await this.#step()
      else break
    }
    this.#isRunning = false
  }

  #next(): Waiting | undefined {
    const aborted = this.#waiting.find(({ signal }) => signal?.aborted)
    if (aborted || this.#lanes.size === 0) return aborted ?? this.#waiting[0]
    const allowed = this.#overtakings < MOST_OVERTAKING ? this.#waiting : this.#waiting.slice(0, 1)
    return this.#isFull ? undefined : allowed.find(({ kind }) => kind === this.#kind)
  }

  async #drop(): Promise<void> {
    this.#hasLeavers = false
    // It fails only if the lanes have gone with their worker.
    await this.worker.call('keep', [[...this.#lanes.keys()]]).catch(() => {})
  }

  async #admit(waiting: Waiting): Promise<void> {
    const { sequence, request, decoding, signal, kind, resolve, reject } = waiting
    try {
      signal?.throwIfAborted()
      const joined = await this.worker.call('join', [sequence, request, decoding], signal)
      this.#isFull = !joined && !this.#hasLeavers
      if (!joined) return
      this.#kind = kind
      this.#lanes.set(sequence, undefined)
      resolve(joined)
    } catch (error) {
      this.#hasLeavers = true // an aborted call may have got its lane all the same
      reject(error)
    }
    const place = this.#waiting.indexOf(waiting)
    this.#overtakings = place === 0 ? 0 : this.#overtakings + 1
    this.#waiting.splice(place, 1)
  }

  async #step(): Promise<void> {
    const asked = [...this.#lanes] as [number, Pending<Sampled>][]
    for (const [sequence] of asked) this.#lanes.set(sequence, undefined)
    try {
      const tokens = await this.worker.call('step', [asked.map(([sequence]) => sequence)])
      for (const [index, [, { resolve }]] of asked.entries()) resolve(tokens[index])
    } catch (error) {
      for (const [, { reject }] of asked) reject(error)
    }
  }
}
