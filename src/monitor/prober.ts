import { ConversationReader, type ProbedPrompt, type ProbeOptions } from '../cift/conversation/conversation-reader.js'
import { type Calibration, calibrationFor, type Probe } from '../cift/probe.js'
import { hashProbe } from '../cift/probe-file.js'
import { type SuppliedScorer, suppliedScorer } from '../cift/supplied.js'
import { isRecord } from '../core/collections.js'
import { CHANNELS, type Conversation, channelOf } from '../core/conversation.js'
import type { Evidence } from '../core/verdict.js'
import type { Model, PassOptions, Reading } from '../model/model.js'
import type { Probing } from './audit.js'

export type { ProbedPrompt, ProbeOptions }

export interface Probed {
  evidence: Evidence[]
  probing: Probing
}

/** CIFT for the monitor: on the model's own states, or on those that a stack supplies. */
export class Prober {
  readonly probe: Probe
  readonly model: Model | undefined
  readonly calibration: Calibration
  /** Takes the supplied requests that do not mark the newest input's tokens, which `probe` could not score. */
  readonly lastToken: Prober | undefined
  readonly #hash: string
  readonly #reader: ConversationReader | undefined
  #supplied: SuppliedScorer | undefined

  constructor(probe: Probe, model?: Model, lastToken?: Prober) {
    this.probe = probe
    this.model = model
    this.lastToken = lastToken
    this.calibration = model ? calibrationFor(probe, model.runtime.precision) : this.#suppliedScorer.calibration
    this.#hash = hashProbe(probe).slice(0, 16)
    this.#reader = model && new ConversationReader(probe, this.calibration, model)
  }

  /** What `judge` needs of the model. */
  readingFor(explains: boolean): PassOptions {
    return this.#local.readingFor(explains)
  }

  get #local(): ConversationReader {
    return this.#reader as ConversationReader
  }

  get #suppliedScorer(): SuppliedScorer {
    this.#supplied ??= suppliedScorer(this.probe)
    return this.#supplied
  }

  /** The whole conversation. The local model runs on what is new in it, as far as the probe reads. */
  read(prompt: ProbedPrompt, options: ProbeOptions): Promise<Probed> {
    return this.judge(prompt, undefined, options)
  }

  /** The same, with the newest input's states from the pass that is about to yield the first token. */
  async judge(prompt: ProbedPrompt, pass: Reading | undefined, options: ProbeOptions): Promise<Probed> {
    const { evidence, ...scores } = await this.#local.read(prompt, pass, options)
    const { precision } = this.calibration.runtime
    return { evidence, probing: { probe: this.#hash, precision, channel: channelOf(prompt.given), ...scores } }
  }

  readNewest(conversation: Conversation, signal?: AbortSignal): Promise<Evidence[]> {
    return this.#local.readNewest(conversation, signal)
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
