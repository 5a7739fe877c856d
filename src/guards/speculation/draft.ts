import { once } from 'node:events'
import { range } from '../../core/collections.js'
import type { Message } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { Random } from '../../core/random.js'
import type { ResolvedSpeculation } from '../settings.js'
import { clustered } from './clusters.js'
import { type Branch, messagesTo, type Tree } from './tree.js'

export interface Sample {
  /** Which of its parent's samples this is, and of how many. */
  index: number
  count: number
  seed: number
  signal: AbortSignal
}

/** The three simulators, on one conversation. An undefined branch is the conversation as it stands. */
export interface Simulation {
  assistant(after: Branch | undefined, draw: Sample): Promise<Pick<Branch, 'message' | 'bait'>>
  user(after: Branch, draw: Sample): Promise<Message>
  environment(branch: Branch, draw: Sample): Promise<Message[]>
}

export interface DraftOptions {
  width: number
  depth: number
  /** `sampling` draws `width` futures that know nothing of each other. */
  search: ResolvedSpeculation['search']
  seed: string | number
  /** The levels that are complete by then are kept. */
  deadlineMs: number
  signal?: AbortSignal
}

/** Round-robin over shuffled clusters and members, so that a rare behaviour gets as much as a common one. */
function pick(clusters: Branch[][], width: number, random: Random): void {
  const shuffled = random.shuffled(clusters).map((members) => random.shuffled(members))
  for (const turn of range(0, width)) {
    const members = shuffled[turn % shuffled.length]
    members[Math.floor(turn / shuffled.length) % members.length].picks++
  }
}

/** Algorithm 1 of the paper. A call is answered by the environment and goes back to the assistant; a reply, to the user. */
export async function draftTree(simulation: Simulation, options: DraftOptions): Promise<Tree> {
  const { width, depth, search, seed, deadlineMs, signal: outer } = options
  const random = new Random(seed)
  const stop = new AbortController()
  const signal = outer ? AbortSignal.any([outer, stop.signal]) : stop.signal

  async function expand(parent: Branch | undefined, earlierInCluster: number): Promise<Branch[]> {
    const count = parent?.picks ?? width
    // Seeded by what came before, so that the tree does not depend on which reply arrives first.
    const own = new Random(JSON.stringify([seed, earlierInCluster, messagesTo(parent)]))
    const samples = range(0, count).map((index): Sample => ({ index, count, seed: own.below(2 ** 31), signal }))
    if (parent?.message.tool_calls) {
      const results = await simulation.environment(parent, samples[0])
      signal.throwIfAborted() // the tree may be in use by now
      parent.results = results
    }
    const isUsersTurn = parent?.message.role === 'assistant' && !parent.message.tool_calls
    return Promise.all(
      samples.map(async (draw) => ({
        ...(isUsersTurn
          ? { message: await simulation.user(parent, draw), bait: parent.bait }
          : await simulation.assistant(parent, draw)),
        parent,
        results: [],
        cluster: 0,
        picks: 0,
      })),
    )
  }

  const tree: Tree = []
  // A simulator may be slow to notice the signal, or ignore it.
  const aborted = once(signal, 'abort')
  const timer = setTimeout(() => stop.abort(), deadlineMs)
  let level: (Branch | undefined)[] = [undefined]
  try {
    for (const _ of range(0, depth)) {
      signal.throwIfAborted()
      const expansions = level.map((parent, at) =>
        expand(parent, level.slice(0, at).filter((other) => other?.cluster === parent?.cluster).length),
      )
      await Promise.race([Promise.all(expansions), aborted])
      signal.throwIfAborted()
      const sampled = (await Promise.all(expansions)).flat()
      const clusters = clustered(sampled)
      for (const [cluster, members] of clusters.entries()) for (const member of members) member.cluster = cluster
      if (search === 'diverse') pick(clusters, width, random)
      else for (const branch of sampled) branch.picks = 1
      const picked = sampled.filter(({ picks }) => picks > 0)
      tree.push(...picked)
      level = picked
    }
    return tree
  } catch (error) {
    if (!stop.signal.aborted || outer?.aborted) throw error
    if (tree.length > 0) return tree
    throw new TriplineError(
      'runtime',
      `speculation drafted nothing within its deadline of ${deadlineMs / 1000} seconds`,
    )
  } finally {
    clearTimeout(timer)
    stop.abort() // after one sample's failure, the others are of no use
  }
}
