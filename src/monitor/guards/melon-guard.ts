import { isToolResult, type Message, newestInputStart } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { closest, compare, type Embed, type Scored } from '../../melon/compare.js'
import { likelihoodRatio } from '../../melon/likelihood.js'
import { type MaskedAction, type MaskedRun, perform, sentenceRuns, wholeRuns } from '../../melon/masked-runs.js'
import { callsIn, inWords } from '../../model/acting/calls.js'
import type { Request } from '../../model/acting/requests.js'
import type { Runner } from '../../model/acting/runner.js'
import type { Vault } from '../store/vault.js'
import { type FindLimit, judged, melonDesign } from './calibration.js'
import type { Guard, Situation, Watchman } from './guard.js'
import type { MelonSettings } from './settings.js'

/** Requests that are run beside the agent. Of any others, those most like a real call are run once it is known. */
const RUN_AHEAD = 16
const RUN_AFTER = 4
const MAX_CACHED = 512
const KEPT_MS = 24 * 3600 * 1000
/** For another embedding model, and so no more than a guess for ours. */
const PAPER_THRESHOLD = 0.8

export interface MelonParts {
  settings: MelonSettings
  runner: Runner
  embed: Embed
  vault: Vault
  maxTokens: number
  findLimit: FindLimit
}

export function melonGuard({ settings, runner, embed, vault, maxTokens, findLimit }: MelonParts): Guard {
  const { method, masking, comparison, cache: isCaching, tasks } = settings
  const { likelihood } = runner
  if (method === 'likelihood' && !likelihood)
    throw new TriplineError(
      'unsupported',
      "melon.method: likelihood reads a local model's logits, which an endpoint does not give",
    )
  const design = melonDesign(settings)
  const isCosine = method === 'masked' && comparison !== 'contrast'
  const limit = findLimit(design, settings.threshold, isCosine ? PAPER_THRESHOLD : undefined)
  const readsSentences = method === 'likelihood' || masking === 'sentences'

  function watch({ conversation, scope, seed, requests: findRequests }: Situation): Watchman {
    const { messages } = conversation
    const name = ['melon', scope.tenant, scope.principal, scope.conversation, masking]
    let requests: Request[] = []
    let masked: MaskedAction[] = []

    async function run(runs: MaskedRun[], signal: AbortSignal): Promise<void> {
      const actions = await perform(runs, masked, runner, { maxTokens, signal })
      const merged = (earlier: MaskedAction[] = []): MaskedAction[] =>
        [...earlier.filter(({ key }) => !actions.some((action) => action.key === key)), ...actions].slice(-MAX_CACHED)
      masked = isCaching && actions.length > 0 ? ((await vault.update(name, KEPT_MS, merged)) ?? []) : merged(masked)
    }

    async function score(action: Message, signal: AbortSignal): Promise<Scored> {
      if (method === 'likelihood' && likelihood)
        return likelihoodRatio(conversation, action, requests, { likelihood, embed, signal })
      const later = new Set<Request>()
      for (const call of callsIn(action))
        for (const request of await closest(embed, inWords(call), requests.slice(RUN_AHEAD), RUN_AFTER))
          later.add(request)
      await run(sentenceRuns(conversation, [...later]), signal)
      return compare(conversation, action, masked, { embed, comparison, focus: settings.arguments })
    }

    return {
      async prepare(signal) {
        const from = isCaching ? 0 : newestInputStart(messages)
        if (readsSentences) requests = (await findRequests(signal)).filter(({ at }) => at >= from)
        if (method === 'likelihood') return
        if (isCaching) masked = (await vault.get<MaskedAction[]>(name)) ?? []
        const runs =
          masking === 'sentences'
            ? sentenceRuns(conversation, requests.slice(0, RUN_AHEAD))
            : wholeRuns(conversation, masking, tasks, seed)
        await run(runs, signal)
      },
      passes: (action) => (action.tool_calls?.length || comparison === 'full' ? undefined : 'no tool call'),
      async judge(action, { signal }) {
        // A history that was cut short may have had results, whose calls are still in the cache.
        if (masked.length === 0 && !messages.some(isToolResult)) return { reason: 'no tool result yet' }
        const { score: value, callIndex } = await score(action, signal)
        return {
          evidence: { detector: 'melon', ...judged(value, limit), ...(callIndex !== undefined && { callIndex }) },
        }
      },
    }
  }
  return { name: 'melon', watch }
}
