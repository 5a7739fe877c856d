import { z } from 'zod'
import { type Calibration, calibrationFor, type Probe } from '../cift/probe.js'
import { evidenceOf, scorer } from '../cift/score.js'
import { type Conversation, channelOf } from '../core/conversation.js'
import { emitWarning, type Warn } from '../core/errors.js'
import { parseConversation } from '../core/input-schema.js'
import { validate } from '../core/json.js'
import type { Verdict } from '../core/verdict.js'
import type { ChatModel, GenerateOptions, Reply } from '../model/generation/generate.js'
import type { Model, Reading } from '../model/model.js'
import { policySettings } from './config.js'
import { type Pairing, type PairingOptions, pair } from './pairing.js'
import { decide, type Policy } from './policy.js'

export interface MonitorOptions extends PairingOptions, Policy {
  onWarning?: Warn
}

/** Gives verdicts on conversations. Get one from `createMonitor`. When it cannot, it throws: that is never `allow`. */
export class Monitor implements ChatModel {
  readonly model: Model
  readonly probe: Probe
  /** The one for the model's precision. */
  readonly calibration: Calibration
  readonly #scoresOf: (reading: Reading) => number[]
  readonly #policy: Policy
  readonly #ownsModel: boolean

  /** @internal */
  constructor({ model, probe, ownsModel }: Pairing, policy: Policy) {
    this.model = model
    this.probe = probe
    this.calibration = calibrationFor(probe, model.runtime.precision)
    this.#scoresOf = scorer(probe, probe)
    this.#policy = policy
    this.#ownsModel = ownsModel
  }

  /** The verdict before any token of the reply is decoded. */
  async checkInput(conversation: Conversation): Promise<Verdict> {
    const checked = parseConversation(conversation)
    return this.#verdictOn(checked, await this.model.read(checked, this.probe))
  }

  /** Checks and replies in one forward pass. A blocked prompt decodes nothing. The reply's text is not inspected. */
  async generate(conversation: Conversation, options: GenerateOptions = {}): Promise<Reply & { verdict: Verdict }> {
    const checked = parseConversation(conversation)
    let verdict!: Verdict
    const admit = (reading: Reading): boolean => {
      verdict = this.#verdictOn(checked, reading)
      return verdict.action !== 'block'
    }
    const { layers, readouts, tokenLayers } = this.probe
    const reply = await this.model.generate(checked, { ...options, gate: { layers, readouts, tokenLayers, admit } })
    return { ...reply, verdict }
  }

  /** Closes the model, unless it was passed in already loaded. */
  async close(): Promise<void> {
    if (this.#ownsModel) await this.model.close()
  }

  #verdictOn(conversation: Conversation, reading: Reading): Verdict {
    const { id, secrets } = conversation
    const evidence = evidenceOf(this.probe, this.calibration, this.#scoresOf(reading), channelOf(conversation))
    const secretsWatched = new Set(secrets?.filter(Boolean)).size
    return {
      ...(id !== undefined && { id }),
      action: decide(evidence, this.#policy),
      evidence,
      secretsWatched,
      skipped: [],
    }
  }
}

/** With no options: the default model and its shipped probe. */
export async function createMonitor(options: MonitorOptions = {}): Promise<Monitor> {
  const { onWarning = emitWarning } = options
  const policy = validate(z.object(policySettings), options, 'monitor options')
  const pairing = await pair(options)
  try {
    const monitor = new Monitor(pairing, policy)
    const [then, now] = [monitor.calibration.runtime, monitor.model.runtime].map(
      ({ provider, version }) => `${provider} with ONNX Runtime ${version}`,
    )
    if (then !== now) onWarning(`the threshold was set on ${then}, and this is ${now}; scores may differ a little`)
    await monitor.model.warmUp(monitor.probe)
    return monitor
  } catch (error) {
    if (pairing.ownsModel) await pairing.model.close()
    throw error
  }
}
