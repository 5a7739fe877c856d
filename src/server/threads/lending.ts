// What the main thread does for the request threads: a replica has one store, one copy of each model and one log.

import { randomBytes } from 'node:crypto'
import { type InputResult, resultCache } from '../../cift/conversation/input-memory.js'
import { cached } from '../../core/cached.js'
import type { Lockstep } from '../../model/generation/lockstep.js'
import { type LoadOptions, loadModel, type RunSettings, runSettingsOf } from '../../model/load.js'
import type { Model } from '../../model/model.js'
import type { Calls, Projection } from '../../model/runtime/protocol.js'
import type { Site } from '../../model/sites.js'
import type { Decision } from '../../monitor/audit.js'
import type { ShadowFailure } from '../../monitor/shadow/checks.js'
import type { Swap } from '../../store/optimistic.js'
import type { Page } from '../../store/store.js'
import type { Service } from '../service.js'

/** What outlasts any one request thread. */
export class Commons {
  /** The probe's results, so that a conversation which moves to another thread is not read again. */
  readonly results = resultCache()
  readonly resultsKey = randomBytes(32)
  readonly projections = new Map<string, Projection>()
  readonly #models = new Map<string, Promise<Model>>()

  /** Every thread opens its monitor from the same options, and so asks for the same models. */
  readonly load = (name: string, options: LoadOptions): Promise<Model> => {
    const key = JSON.stringify([name, runSettingsOf(options)])
    return cached(this.#models, key, () =>
      loadModel(name, options).catch((error) => {
        this.#models.delete(key)
        throw error
      }),
    )
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#models.values()].map(async (model) => (await model).close()))
  }
}

function storeLending({ vault: { store } }: Service) {
  const swap: Swap = async (key, ttlMs, expected, value) => {
    let found: string | undefined
    await store.update(key, ttlMs, (current) => {
      found = current
      return current === expected ? value : current
    })
    return found === expected ? undefined : { found }
  }
  return {
    swap,
    get: (key: string) => store.get(key),
    keys: (prefix: string, limit: number) => store.keys(prefix, limit),
    append: (log: string, entry: string, ttlMs: number) => store.append(log, entry, ttlMs),
    recent: (log: string, page: Page) => store.recent(log, page),
  }
}

/** Models go by their place in the order of loading. `releases` ends the replies that the thread has under way. */
function modelLending(commons: Commons, releases: Map<number, () => unknown>) {
  const models: Model['parts'][] = []
  return {
    async loadModel(name: string, settings: RunSettings) {
      const { parts } = await commons.load(name, settings)
      const { worker, lockstep, encoder, ...described } = parts
      const { name: encoded, architecture, files } = encoder
      return { ...described, place: models.push(parts) - 1, encoder: [encoded, architecture, files] as const }
    },
    prepare: (place: number, depth: number, site?: Site) => models[place].worker.prepare(depth, site),
    /** The matrices come only the first time. */
    loadProjection(place: number, name: string, given?: Projection): void {
      models[place].worker.loadProjection(cached(commons.projections, name, () => given as Projection))
    },
    run(this: AbortSignal | undefined, place: number, method: keyof Calls, args: unknown[]): Promise<unknown> {
      const [{ worker }, sequence] = [models[place], args[0] as number]
      if (method === 'begin') releases.set(sequence, () => worker.call('end', [sequence]).catch(() => {}))
      if (method === 'end') releases.delete(sequence)
      return worker.call(method, args as never, this)
    },
    async join(
      this: AbortSignal | undefined,
      place: number,
      ...[sequence, request, decoding]: Parameters<Lockstep['join']>
    ) {
      const { lockstep } = models[place]
      releases.set(sequence, () => lockstep.leave(sequence))
      const joined = await lockstep.join(sequence, request, decoding, this)
      // Its thread has gone meanwhile.
      if (!releases.has(sequence)) lockstep.leave(sequence)
      return joined
    },
    nextToken: (place: number, sequence: number) => models[place].lockstep.nextToken(sequence),
    leave(sequence: number): void {
      releases.get(sequence)?.()
      releases.delete(sequence)
    },
  }
}

/** For one request thread. `work` has it run what waited in the model's queue. */
export function lending(service: Service, commons: Commons, work: (id: number) => Promise<void>) {
  const { queue, resources, reporting } = service
  const releases = new Map<number, () => unknown>()
  const methods = {
    ...storeLending(service),
    ...modelLending(commons, releases),
    queue(this: AbortSignal | undefined, id: number, holdMs?: number): Promise<void> {
      return queue.run(() => work(id), this, holdMs)
    },
    recall: (keys: string[]) => keys.map((key) => commons.results.get(key)),
    remember: (key: string, result: InputResult): void => void commons.results.set(key, result),
    embedForNimbus: (text: string) => service.nimbusEmbedder?.embed(text),
    embedForGuards: (text: string) => resources?.embedder?.embed(text),
    classify: (text: string) => resources?.classifier?.score(text),
    onDecision: (decision: Decision) => reporting.onDecision(decision),
    onShadowFailure: (failure: ShadowFailure) => reporting.onShadowFailure(failure),
    log: (line: string) => reporting.write(line),
  }
  function release(): void {
    for (const sequence of releases.keys()) methods.leave(sequence)
  }
  return { methods, release }
}

export type Lent = ReturnType<typeof lending>['methods']
