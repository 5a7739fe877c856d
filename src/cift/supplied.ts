import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import type { Evidence } from '../core/verdict.js'
import { DEVICES, type Precision } from '../model/precision.js'
import { requireSameSite } from '../model/sites.js'
import { finish, finishInSlices, type Steps } from '../model/steps.js'
import { parseSupplied, type SuppliedRequest, stackPrecision } from '../model/supplied/request.js'
import { requireNamedModel, suppliedStates } from '../model/supplied/states.js'
import { type Calibration, type Probe, requireDetector } from './probe.js'
import { evidenceOf, scoringSteps } from './score.js'

export { fromSafetensors } from '../model/supplied/safetensors.js'

export interface SuppliedOptions {
  /** The stack's precision, for requests that name none. */
  precision?: Precision | 'bf16'
}

/** Scores activations that an inference stack sends. It loads no model. When it cannot score, it throws. */
export interface SuppliedScorer {
  /** The one that applies to a request that names no precision. */
  calibration: Calibration
  score(input: unknown): Evidence[]
  /** The same in slices, for a server: every token of a long prompt takes a while. */
  scoreAsync(input: unknown, signal?: AbortSignal): Promise<Evidence[]>
}

/** fp16 and fp32 score alike, so they can share a threshold. Each quantized precision needs its own. */
const NEAREST_PRECISION: Partial<Record<Precision, Precision>> = { fp32: 'fp16', fp16: 'fp32' }

function calibrationAt({ calibrations }: Probe, precision: Precision | undefined): Calibration {
  const at = (wanted: Precision | undefined): Calibration | undefined =>
    calibrations.find(({ runtime }) => runtime.precision === wanted)
  const setOnStack = calibrations.findLast(({ runtime }) => !DEVICES.some((device) => device === runtime.provider))
  const calibration = precision
    ? (at(precision) ?? at(NEAREST_PRECISION[precision]))
    : (setOnStack ?? at('fp32') ?? at('fp16') ?? calibrations.at(-1))
  if (calibration) return calibration
  const held = calibrations.map(({ runtime }) => runtime.precision).join(', ') || 'no precision'
  throw new TriplineError(
    'mismatch',
    `the probe has a threshold for ${held}${precision ? `, but these activations are ${precision}` : ''}; run \`tripline import --for-probe\` on harmless dumps of your stack, and then \`tripline calibrate\``,
  )
}

/** Says what to do where no request of this kind could feed the probe, whatever its layers. */
function requireFeedable({ model, readouts, tokenLayers }: Probe, { format, readout }: SuppliedRequest): void {
  const sent = [readout ?? []].flat()
  const question = readouts.find(({ kind, name }) => kind === 'question' && !sent.includes(name.toLowerCase()))
  const command = `\`tripline corpus | tripline probe train - --model ${model.name} --readout ${format ? 'mean,max,last' : 'last'} --out probe.json\``
  if (!format && tokenLayers.length) {
    throw new TriplineError(
      'mismatch',
      `the probe reads every token of the newest input at layers ${tokenLayers}, but these activations are pooled (${sent.join() || 'no readout'}); send every token, with a format, or train a probe on one readout: ${command}`,
    )
  }
  if (question && (format || sent.length)) {
    throw new TriplineError(
      'mismatch',
      `the probe reads ${readouts.map(({ name }) => name)}, but these activations hold ${format ? "the prompt's tokens" : sent}; ${question.name} takes a question run after the prompt, so train a probe without it: ${command}`,
    )
  }
}

export function suppliedScorer(probe: Probe, options: SuppliedOptions = {}): SuppliedScorer {
  const scoresOf = scoringSteps(probe, probe)
  requireDetector(probe)
  requireSameSite(probe, {}, ['the probe', "an inference stack's hidden states"])
  const usual = calibrationAt(probe, validate(stackPrecision.optional(), options.precision, 'precision'))

  function* evidenceFor(input: unknown): Steps<Evidence[]> {
    const request = parseSupplied(input)
    requireNamedModel(probe.model, request.model)
    requireFeedable(probe, request)
    const calibration = request.precision ? calibrationAt(probe, request.precision) : usual
    const scores = yield* scoresOf(yield* suppliedStates(request, probe))
    return evidenceOf(probe, calibration, scores, request.channel)
  }

  return {
    calibration: usual,
    score: (input) => finish(evidenceFor(input)),
    scoreAsync: (input, signal) => finishInSlices(evidenceFor(input), signal),
  }
}
