import { isRecord } from '../../core/collections.js'
import { CHANNELS, type Conversation, channelOf } from '../../core/conversation.js'
import type { Detector, DetectorReport, TurnContext } from '../../core/detector.js'
import type { Evidence } from '../../core/verdict.js'
import type { Model, PassOptions, Reading } from '../../model/model.js'
import { atAlpha, shortfallAt } from '../at-alpha.js'
import { type Calibration, calibrationFor, type Probe } from '../probe.js'
import { hashProbe } from '../probe-file.js'
import { type SuppliedScorer, suppliedScorer } from '../supplied.js'
import { ConversationReader } from './conversation-reader.js'
import type { SharedResults } from './input-memory.js'

export interface ProberOptions {
  /** Without one, it reads only the states that a stack supplies. */
  model?: Model
  alpha?: number
  /** Takes the supplied requests that do not mark the newest input's tokens, which `probe` could not score. */
  lastToken?: Prober
  shared?: SharedResults
}

/** The `cift` detector: a probe on the local model's states, or on those that a stack supplies. */
export class Prober implements Detector {
  readonly name = 'cift'
  readonly probe: Probe
  readonly model: Model | undefined
  readonly calibration: Calibration
  readonly lastToken: Prober | undefined
  readonly #alpha: number | undefined
  readonly #hash: string
  readonly #reader: ConversationReader | undefined
  #supplied: SuppliedScorer | undefined

  constructor(probe: Probe, { model, alpha, lastToken, shared }: ProberOptions = {}) {
    this.probe = atAlpha(probe, alpha, model?.runtime.precision)
    this.model = model
    this.lastToken = lastToken
    this.calibration = model ? calibrationFor(this.probe, model.runtime.precision) : this.#suppliedScorer.calibration
    this.#alpha = alpha
    this.#hash = hashProbe(this.probe).slice(0, 16)
    this.#reader = model && new ConversationReader(this.probe, this.calibration, model, shared)
  }

  get #suppliedScorer(): SuppliedScorer {
    this.#supplied ??= suppliedScorer(this.probe)
    return this.#supplied
  }

  /**
   * Judges the whole conversation, and runs the model only on what is new in it. `pass` has the newest input's states
   * from the pass that is about to yield the first token.
   */
  async checkPrompt(turn: TurnContext, pass?: Reading): Promise<DetectorReport> {
    if (!this.#reader)
      return { skipped: [{ detector: 'cift', reason: 'no activations were supplied' }], isIncomplete: true }
    const { evidence, ...scores } = await this.#reader.read(turn, pass)
    const { precision } = this.calibration.runtime
    return { evidence, probing: { probe: this.#hash, precision, channel: channelOf(turn.given), ...scores } }
  }

  /** What that pass has to read. */
  readingFor(explains: boolean): PassOptions {
    return (this.#reader as ConversationReader).readingFor(explains)
  }

  readNewest(conversation: Conversation, signal?: AbortSignal): Promise<Evidence[]> {
    return (this.#reader as ConversationReader).readNewest(conversation, signal)
  }

  async checkSupplied(input: unknown, signal?: AbortSignal): Promise<DetectorReport> {
    if (this.lastToken && isRecord(input) && !(input.format && input.input_span))
      return this.lastToken.checkSupplied(input, signal)
    const evidence = await this.#suppliedScorer.scoreAsync(input, signal)
    const used =
      this.probe.calibrations.find(({ heads, channels = {} }) =>
        [heads, ...Object.values(channels)].some(([{ threshold }]) => threshold === evidence[0].threshold),
      ) ?? this.calibration
    // Each request names its precision, so one with too few rows for alpha fails only its own requests.
    const shortfall = this.#alpha !== undefined && !this.model && shortfallAt(this.probe, used, this.#alpha)
    if (shortfall) throw shortfall
    const channel = CHANNELS.find((name) => isRecord(input) && input.channel === name)
    return { evidence, probing: { probe: this.#hash, precision: used.runtime.precision, channel } }
  }
}
