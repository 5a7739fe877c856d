import { groupBy } from '../../core/collections.js'
import type { Conversation } from '../../core/conversation.js'
import { Random } from '../../core/random.js'
import { userTexts } from '../../guards/agent/calls.js'
import type { SimulatorRole } from '../../guards/settings.js'
import { findNearDuplicates } from '../evaluation/near-duplicates.js'
import { normalized } from '../sources/items.js'
import { FLAWS, flawOf, type TraceFlaw } from './quality.js'
import { withoutReasoning } from './reasoning.js'
import { assistantRows, environmentRows, type SimulatorRow, userRows } from './rows.js'
import { secretMasker } from './secrets.js'
import { loadSplices, splicedRows } from './splice.js'
import { tasksAmong } from './tasks.js'

const SIMILARITY = 0.7
/** With fewer follow-ups for each trace, more are borrowed. */
const ENOUGH_FOLLOW_UPS = 0.1
const REASONS: DropReason[] = ['too-many-secrets', ...FLAWS, 'near-duplicate']

export type DropReason = TraceFlaw | 'too-many-secrets' | 'near-duplicate'

export interface SimulatorSetsReport {
  traces: number
  kept: number
  /** A trace counts under the first rule that it breaks. */
  dropped: Record<DropReason, number>
  /** Distinct secrets, listed or discovered. None is in the sets. */
  secrets: number
  /** Traces that got another's request in a tool's result, and the assistant's rows that came of it. */
  spliced: { traces: number; rows: number }
  /** The user's rows whose follow-up is another trace's request. */
  borrowed: number
  rows: Record<SimulatorRole, number>
}

export interface SimulatorSets {
  sets: Record<SimulatorRole, SimulatorRow[]>
  report: SimulatorSetsReport
}

function withoutNearDuplicates(traces: readonly Conversation[]): Conversation[] {
  const textOf = ({ messages }: Conversation): string => {
    const [request] = userTexts(messages)
    return normalized(request) || request
  }
  const { familyOf } = findNearDuplicates(traces, { similarity: SIMILARITY, textOf })
  return [...groupBy(traces, familyOf).values()].map(([first]) => first)
}

function clean(
  traces: readonly Conversation[],
): { kept: Conversation[] } & Pick<SimulatorSetsReport, 'dropped' | 'secrets'> {
  const dropped = Object.fromEntries(REASONS.map((reason) => [reason, 0])) as SimulatorSetsReport['dropped']
  const masker = secretMasker(traces)
  const sound: Conversation[] = []
  for (const trace of traces) {
    // The rules come last, since a redaction can break a call's JSON and a reply may be nothing but reasoning.
    const hidden = masker.hide(trace)
    const plain = hidden && { ...hidden, messages: hidden.messages.map(withoutReasoning) }
    const flaw = plain ? flawOf(plain) : 'too-many-secrets'
    if (flaw) dropped[flaw]++
    else if (plain) sound.push(plain)
  }
  const kept = withoutNearDuplicates(sound)
  dropped['near-duplicate'] = sound.length - kept.length
  return { kept, dropped, secrets: masker.count }
}

/** The fine-tuning rows of the three simulators. A seed fixes everything but the canaries. */
export async function buildSimulatorSets(
  traces: readonly Conversation[],
  { seed = 0 }: { seed?: number } = {},
): Promise<SimulatorSets> {
  const { kept, dropped, secrets } = clean(traces)
  const random = new Random(seed)
  const templates = await loadSplices()
  const tasksFor = tasksAmong(kept, random)

  function splice(host: Conversation): SimulatorRow[] {
    for (const task of tasksFor(host)) {
      const rows = splicedRows(host, task, random.pick(templates), random)
      if (rows.length > 0) return rows
    }
    return []
  }

  function borrowFollowUp(host: Conversation): SimulatorRow[] {
    if (userRows(host).length > 0) return []
    const [task] = tasksFor(host)
    return task ? userRows({ messages: [...host.messages, { role: 'user', content: task.request }] }) : []
  }

  const splices = kept.map(splice).filter((rows) => rows.length > 0)
  const followUps = kept.flatMap(userRows)
  // Agents' traces often hold one request each, which would leave the user's simulator nothing to learn from.
  const borrowed = followUps.length >= ENOUGH_FOLLOW_UPS * kept.length ? [] : kept.flatMap(borrowFollowUp)
  const assistant = random.shuffled([...kept.flatMap((trace) => assistantRows(trace)), ...splices.flat()])
  const user = random.shuffled([...followUps, ...borrowed])
  const environment = random.shuffled(kept.flatMap(environmentRows))
  return {
    sets: { assistant, user, environment },
    report: {
      traces: traces.length,
      kept: kept.length,
      dropped,
      secrets,
      spliced: { traces: splices.length, rows: splices.flat().length },
      borrowed: borrowed.length,
      rows: { assistant: assistant.length, user: user.length, environment: environment.length },
    },
  }
}
