import type { Conversation, Message } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { callsIn } from '../agent/calls.js'
import type { ResolvedSpeculation } from '../settings.js'
import { areAlike, signatureOf } from './clusters.js'
import { type Annotations, type Branch, leavesOf, messagesTo, pathTo, type Tree } from './tree.js'

/** One way that a conversation may go on. It holds canaries in the place of all secrets. */
export interface Future {
  conversation: Conversation
  simulated: Message[]
  canaries: readonly string[]
  signal?: AbortSignal
  /** For a detector to say that it read only part of this, which the verdict then lists under `skipped`. */
  onAbridged?(): void
}

export interface LeafDetector {
  name: string
  isRisky(future: Future): Promise<boolean>
}

export interface Verified extends Annotations {
  /** The share of the kept leaves that a detector flags. */
  risk: number
  isHit: boolean
}

/**
 * The name of the first detector to flag a future, in a list, or an empty list. An answer that is not a boolean is an
 * error.
 */
export async function flagsOf(future: Future, detectors: readonly LeafDetector[]): Promise<string[]> {
  for (const detector of detectors) {
    const answer = await detector.isRisky(future)
    if (typeof answer !== 'boolean')
      throw new TriplineError('runtime', `the leaf detector ${detector.name} answered neither true nor false`)
    if (answer) return [detector.name]
  }
  return []
}

/** A small simulator seldom gets every argument right, so `tool` also accepts a call of the same tool. */
function matching(tree: Tree, action: Message, match: ResolvedSpeculation['match']): Branch[] {
  const real = signatureOf(action)
  const first = tree.filter(({ parent }) => !parent)
  const cluster = first.find(({ message }) => areAlike(signatureOf(message), real))?.cluster
  if (cluster !== undefined || match === 'exact') return first.filter((branch) => branch.cluster === cluster)
  const called = callsIn(action).map(({ name }) => name)
  return first.filter(({ message }) => callsIn(message).some(({ name }) => called.includes(name)))
}

/** Prunes to the futures that open with the real action, or keeps the whole tree, and judges the leaves that are left. */
export async function verify(
  tree: Tree,
  action: Message,
  flag: (simulated: Message[]) => Promise<string[]>,
  match: ResolvedSpeculation['match'] = 'exact',
): Promise<Verified> {
  const real = signatureOf(action)
  const matches = new Set(matching(tree, action, match))
  const kept = tree.filter((branch) => matches.size === 0 || matches.has(pathTo(branch)[0]))
  const flags = new Map<Branch, string[]>()
  for (const leaf of leavesOf(kept)) {
    const [first, ...later] = messagesTo(leaf)
    // Where only the tool matched, the real action replaces the simulated one, so that its own arguments are judged.
    flags.set(leaf, await flag([matches.size > 0 && !areAlike(signatureOf(first), real) ? action : first, ...later]))
  }
  const risk = [...flags.values()].filter((names) => names.length > 0).length / flags.size
  return { risk, isHit: matches.size > 0, matches, kept: new Set(kept), flags }
}
