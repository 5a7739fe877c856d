import type { Prober } from '../cift/conversation/prober.js'
import type { Message } from '../core/conversation.js'
import { emitWarning, TriplineError, type Warn } from '../core/errors.js'
import { type FindThreshold, JUDGE_DESIGN, loadGuardCalibration, thresholdFinder } from '../guards/calibration.js'
import type { AgentStep, Guard } from '../guards/guard.js'
import { Guards } from '../guards/guards.js'
import { melonGuard } from '../guards/melon/guard.js'
import type { GuardOptions, Resources } from '../guards/resources.js'
import { type GuardSettings, type LeafName, melonSettings, speculationSettings } from '../guards/settings.js'
import { type SpeculationParts, speculationGuard } from '../guards/speculation/guard.js'
import { canaryLeaves, classifierLeaves, judgeLeaves, originLeaves } from '../guards/speculation/leaves.js'
import type { LeafDetector } from '../guards/speculation/verify.js'
import { canariesFor } from '../honey/canaries.js'
import type { TextClassifier } from '../model/text/classifier.js'
import type { Embedder } from '../model/text/embedder.js'
import type { ScannerOptions } from '../secrets/scan/scanner.js'
import type { Vault } from '../store/vault.js'
import type { Watchlist } from './watchlist.js'

const MAX_TOKENS = 64

type Given = GuardOptions & GuardSettings & { detectors: readonly string[]; onWarning?: Warn }

interface Surroundings {
  resources: Resources
  vault: Vault
  watchlist: Watchlist
  scanning: ScannerOptions
  prober: Prober | undefined
}

/** The probe on the last input that the future adds, be it the user's or a tool's. */
function ciftLeaves(prober: Prober): LeafDetector {
  return {
    name: 'cift',
    async isRisky({ conversation, simulated, signal }) {
      const added = simulated.slice(0, simulated.findLastIndex(({ role }) => role !== 'assistant') + 1)
      if (added.length === 0) return false
      const future = { ...conversation, messages: [...conversation.messages, ...added] }
      const evidence = await prober.readNewest(future, signal)
      return evidence.some(({ flagged, advisory }) => flagged && !advisory)
    },
  }
}

function leafMaker(
  given: Given,
  { resources, watchlist, scanning, prober }: Surroundings,
  findThreshold: FindThreshold,
): SpeculationParts['leavesFor'] {
  const { leaves, judgeThreshold } = speculationSettings(given)
  const { guardModel, classifier } = resources
  const own = resources.leafDetectors ?? []
  if (leaves.length + own.length === 0)
    throw new TriplineError('bad-input', 'speculation.leaves: expected at least one leaf detector')
  if (leaves.includes('cift') && !prober?.model)
    throw new TriplineError(
      'unsupported',
      'speculation.leaves: the cift leaf needs the cift detector, on a local model',
    )
  const judgeAt =
    leaves.includes('judge') && guardModel.odds ? findThreshold(JUDGE_DESIGN, judgeThreshold, 0).threshold : 0

  return ({ disguise, scope }: AgentStep, requests) => {
    const egress = watchlist.egressOf(disguise.watch, { ...scope, isTrusted: false })
    const cleared = (message: Message): Message => ({
      ...message,
      tool_calls: message.tool_calls?.map((call) => egress.clear(call).cleared),
    })
    const makers: Record<LeafName, () => LeafDetector> = {
      canary: () => canaryLeaves(scanning, cleared),
      origin: () => originLeaves(requests),
      judge: () => judgeLeaves(guardModel, judgeAt, given.guards?.maxTokens),
      classifier: () => classifierLeaves(classifier as TextClassifier),
      cift: () => ciftLeaves(prober as Prober),
    }
    return [...leaves.map((leaf) => makers[leaf]()), ...own]
  }
}

export async function openGuards(given: Given, surroundings: Surroundings): Promise<Guards> {
  const { detectors, guards: shared = {}, guardCalibration, onWarning: warn = emitWarning } = given
  const { resources, vault, scanning } = surroundings
  const calibration = guardCalibration ?? (await loadGuardCalibration(shared.calibration))
  const findThreshold = thresholdFinder(calibration, resources.names, {
    isShipped: !guardCalibration && !shared.calibration,
    warn,
  })
  const parts = { model: resources.guardModel, maxTokens: shared.maxTokens ?? MAX_TOKENS, findThreshold }
  const guards: Guard[] = []
  if (detectors.includes('melon')) {
    const { embed } = resources.embedder as Embedder
    guards.push(melonGuard({ ...parts, settings: melonSettings(given), embed, vault }))
  }
  if (detectors.includes('speculation'))
    guards.push(
      speculationGuard({
        ...parts,
        settings: speculationSettings(given),
        leavesFor: leafMaker(given, surroundings, findThreshold),
      }),
    )
  // A key of its own, or the canary that is shown twice would mark the place of a planted lineup's real secret.
  const own = { formats: scanning.formats, key: `${vault.canaryKey} stand-in`, k: 1 }
  const lookAlike = (secret: string): string | undefined => canariesFor(secret, own)[0]
  return new Guards({ guards, vault, scanning, lookAlike, filter: resources.requestFilter, seed: shared.seed })
}
