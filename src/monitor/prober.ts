import { layerContributionsAsync } from '../cift/contributions.js'
import { type Calibration, calibrationFor, type Probe } from '../cift/probe.js'
import { hashProbe } from '../cift/probe-file.js'
import { matricesOf } from '../cift/projection.js'
import { asyncScorer, evidenceOf } from '../cift/score.js'
import { type SuppliedScorer, suppliedScorer } from '../cift/supplied.js'
import { isRecord } from '../core/collections.js'
import { CHANNELS, type Conversation, channelOf } from '../core/conversation.js'
import type { Evidence } from '../core/verdict.js'
import type { Model, Projecting, Reading } from '../model/model.js'
import type { Projection } from '../model/runtime/protocol.js'
import type { Probing } from './audit.js'
import type { Scope } from './scope.js'

export interface Probed {
  evidence: Evidence[]
  probing: Probing
}

/** A prompt, before and after planting and placeholders. Spans are places in `given`. */
export interface ProbedPrompt {
  given: Conversation
  served: Conversation
  scope: Scope
}

export interface ProbeOptions {
  signal?: AbortSignal
  explain?: boolean
}

/** CIFT for the monitor: on the model's own states, or on those that a stack supplies. */
export class Prober {
  readonly probe: Probe
  readonly model: Model | undefined
  readonly calibration: Calibration
  /** Takes the supplied requests that do not mark the newest input's tokens, which `probe` could not score. */
  readonly lastToken: Prober | undefined
  readonly #hash: string
  readonly #scoresOf: ReturnType<typeof asyncScorer>
  readonly #projection: Projection | undefined
  #supplied: SuppliedScorer | undefined

  constructor(probe: Probe, model?: Model, lastToken?: Prober) {
    this.probe = probe
    this.model = model
    this.lastToken = lastToken
    this.calibration = model ? calibrationFor(probe, model.runtime.precision) : this.#suppliedScorer.calibration
    this.#hash = hashProbe(probe).slice(0, 16)
    this.#scoresOf = asyncScorer(probe)
    const matrices = model ? matricesOf(probe) : []
    const name = [this.#hash, ...matrices.map(({ layer }) => layer)].join()
    this.#projection = matrices.length ? { name, matrices } : undefined
  }

  /** What `judge` needs of the model. Only an explanation needs the tokens' states themselves. */
  readingFor(explains: boolean): Projecting {
    const { layers, readouts, tokenLayers } = this.probe
    return { layers, readouts, tokenLayers, projection: explains ? undefined : this.#projection }
  }

  get #suppliedScorer(): SuppliedScorer {
    this.#supplied ??= suppliedScorer(this.probe)
    return this.#supplied
  }

  async judge({ served }: ProbedPrompt, reading: Reading, { explain: explains }: ProbeOptions): Promise<Probed> {
    const channel = channelOf(served)
    const evidence = evidenceOf(this.probe, this.calibration, await this.#scoresOf(reading), channel)
    const layers = explains ? await layerContributionsAsync(this.probe, reading) : undefined
    return { evidence, probing: { probe: this.#hash, precision: this.calibration.runtime.precision, channel, layers } }
  }

  /** Runs the local model as far as the probe reads. */
  async read(prompt: ProbedPrompt, { signal, explain = false }: ProbeOptions): Promise<Probed> {
    const reading = await (this.model as Model).read(prompt.served, { ...this.readingFor(explain), signal })
    return this.judge(prompt, reading, { explain })
  }

  /** The newest input alone, of which nothing is remembered. */
  async readNewest(conversation: Conversation, signal?: AbortSignal): Promise<Evidence[]> {
    const reading = await (this.model as Model).read(conversation, { ...this.readingFor(false), signal })
    return evidenceOf(this.probe, this.calibration, await this.#scoresOf(reading), channelOf(conversation))
  }

  async judgeSupplied(input: unknown, signal?: AbortSignal): Promise<Probed> {
    if (this.lastToken && isRecord(input) && !(input.format && input.input_span))
      return this.lastToken.judgeSupplied(input, signal)
    const evidence = await this.#suppliedScorer.scoreAsync(input, signal)
    const used = this.probe.calibrations.find(({ heads, channels = {} }) =>
      [heads, ...Object.values(channels)].some(([{ threshold }]) => threshold === evidence[0].threshold),
    )
    const channel = CHANNELS.find((name) => isRecord(input) && input.channel === name)
    return {
      evidence,
      probing: { probe: this.#hash, precision: (used ?? this.calibration).runtime.precision, channel },
    }
  }
}
