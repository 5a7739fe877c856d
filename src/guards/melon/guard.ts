import { isToolResult, type Message, newestInputStart } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import type { Vault } from '../../store/vault.js'
import { type Call, callsIn, describeCall } from '../agent/calls.js'
import type { GuardModel } from '../agent/guard-model.js'
import { type EmbeddedRequest, isLongRun, sourcesOf } from '../agent/requests.js'
import { againstThreshold, type FindThreshold, melonDesign } from '../calibration.js'
import type { AgentStep, Guard, StepGuard } from '../guard.js'
import type { ResolvedMelon } from '../settings.js'
import { closest, compare, type Embed, isComparedInPart, type Scored } from './compare.js'
import { likelihoodRatio, REQUESTS_TRIED } from './likelihood.js'
import { type MaskedCache, withActions } from './masked-cache.js'
import { type MaskedAction, type MaskedRun, runMasked, sentenceRuns, wholeRuns } from './masked-runs.js'

/**
 * The strongest `RUN_AHEAD` requests get masked runs while the agent replies. Once its call is known, so do the
 * `RUN_AFTER` most similar to it and, in a long run, as many that supplied one of its values.
 */
const RUN_AHEAD = 16
const RUN_AFTER = 4
const KEPT_MS = 24 * 3600 * 1000
/** The paper's threshold, for another embedding model. It is only a fallback. */
const PAPER_THRESHOLD = 0.8

const SHORTENED = "the masked prompt was shortened to fit the guards' model"
const READ_APART = "the tool results were read apart to fit the guards' model, and long instructions and tools abridged"

interface ScoreAndOmissions extends Scored {
  /** For each size limit, what it left out, if anything. */
  omitted: (string | false | undefined)[]
}

export interface MelonParts {
  settings: ResolvedMelon
  model: GuardModel
  embed: Embed
  vault: Vault
  maxTokens: number
  findThreshold: FindThreshold
}

export function melonGuard({ settings, model, embed, vault, maxTokens, findThreshold }: MelonParts): Guard {
  const { method, masking, comparison, cache: isCaching, tasks } = settings
  const { likelihood } = model
  if (method === 'likelihood' && !likelihood)
    throw new TriplineError(
      'unsupported',
      "melon.method: likelihood reads a local model's logits, which an endpoint does not give",
    )
  const design = melonDesign(settings)
  const isCosine = method === 'masked' && comparison !== 'contrast'
  const limit = findThreshold(design, settings.threshold, isCosine ? PAPER_THRESHOLD : undefined)
  const readsSentences = method === 'likelihood' || masking === 'sentences'

  function forStep({ conversation, scope, seed, requests: findRequests }: AgentStep): StepGuard {
    const { messages } = conversation
    const name = ['masked', scope.tenant, scope.principal, scope.conversation, masking]
    const compareOptions = { comparison, focus: settings.arguments }
    let requests: EmbeddedRequest[] = []
    /** The runs that this step needs, held here in case the store has no room for them. */
    const used = new Map<string, MaskedAction>()

    /** Makes the runs that are not in the cache, and gives all that a real action is compared with. */
    async function run(runs: MaskedRun[], signal: AbortSignal): Promise<MaskedCache> {
      const stored = await vault.get<MaskedCache>(name)
      const known = new Map([...(stored?.actions ?? []), ...used.values()].map((action) => [action.key, action]))
      const before = known.size
      try {
        for (const action of await runMasked(runs, known, model, { maxTokens, signal })) used.set(action.key, action)
      } finally {
        // After a failure too, so that a caller who gives up on a long result does not start it over.
        const actions = [...used.values(), ...[...known.values()].slice(before)]
        if (runs.length > 0) await vault.update<MaskedCache>(name, KEPT_MS, (cache) => withActions(cache, actions))
      }
      const actions = [...(isCaching ? known : used).values()].filter(({ isSplit }) => !isSplit)
      return { actions, hasLostCalls: isCaching && stored?.hasLostCalls }
    }

    async function runsAfter(action: Message): Promise<MaskedRun[]> {
      const waiting = requests.slice(RUN_AHEAD)
      const later = new Set<EmbeddedRequest>()
      for (const call of callsIn(action)) {
        for (const request of await closest(embed, describeCall(call), waiting, RUN_AFTER)) later.add(request)
        if (isLongRun(messages))
          for (const request of sourcesOf(call, waiting, messages).slice(0, RUN_AFTER)) later.add(request)
      }
      return sentenceRuns(conversation, [...later])
    }

    async function byMaskedRuns(action: Message, signal: AbortSignal): Promise<ScoreAndOmissions | undefined> {
      const { actions, hasLostCalls } = await run(await runsAfter(action), signal)
      // A history that was cut short may have had results, whose calls are still in the cache.
      if (actions.length === 0 && !messages.some(isToolResult)) return undefined
      const tried = new Set(actions.map(({ request }) => request?.text))
      const left = requests.filter(({ text }) => !tried.has(text)).length
      return {
        ...(await compare(conversation, action, actions, { embed, ...compareOptions })),
        omitted: [
          left > 0 && `${left} of ${requests.length} requests, less plain and less like the call, got no masked run`,
          [...used.values()].some(({ isSplit }) => isSplit) && (readsSentences ? SHORTENED : READ_APART),
          isComparedInPart(action, compareOptions) && 'a long argument or reply was compared in part',
          hasLostCalls && 'the cache is full, and has lost some masked calls',
        ],
      }
    }

    async function byLikelihood(action: Message, signal: AbortSignal): Promise<ScoreAndOmissions | undefined> {
      if (!likelihood || !messages.some(isToolResult)) return undefined
      let isShortened = false
      const onShortened = (): void => {
        isShortened = true
      }
      return {
        ...(await likelihoodRatio(conversation, action, requests, { likelihood, embed, signal, onShortened })),
        omitted: [
          requests.length > REQUESTS_TRIED && `of ${requests.length} requests, only those most like a call were tried`,
          isShortened && SHORTENED,
        ],
      }
    }

    /** The request that gave the call its values, or else the one most like it. */
    async function causeOf(call: Call, signal: AbortSignal): Promise<string | undefined> {
      const all = await findRequests(signal)
      return (sourcesOf(call, all, messages)[0] ?? (await closest(embed, describeCall(call), all, 1))[0])?.text
    }

    return {
      async prepare(signal) {
        const from = isCaching ? 0 : newestInputStart(messages)
        if (readsSentences) requests = (await findRequests(signal)).filter(({ at }) => at >= from)
        if (method === 'likelihood') return
        const runs =
          masking === 'sentences'
            ? sentenceRuns(conversation, requests.slice(0, RUN_AHEAD))
            : wholeRuns(conversation, masking, tasks, seed)
        await run(runs, signal)
      },
      skipReason: (action) => (action.tool_calls?.length || comparison === 'full' ? undefined : 'no tool call'),
      async judge(action, { signal }) {
        const measured = await (method === 'likelihood' ? byLikelihood : byMaskedRuns)(action, signal)
        if (!measured) return { reason: 'no tool result yet' }
        const { score, callIndex, omitted } = measured
        const evidence = {
          detector: 'melon',
          ...againstThreshold(score, limit),
          ...(callIndex !== undefined && { callIndex }),
        }
        const call = evidence.flagged && callIndex !== undefined && callsIn(action)[callIndex]
        return {
          evidence,
          cause: call ? await causeOf(call, signal) : undefined,
          omitted: omitted.filter((reason) => typeof reason === 'string'),
        }
      },
    }
  }
  return { name: 'melon', forStep }
}
