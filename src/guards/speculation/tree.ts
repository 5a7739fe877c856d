import { contentText, type Message, type Tool } from '../../core/conversation.js'
import type { TreeNode } from '../../core/verdict.js'
import { callsIn, describeCall } from '../agent/calls.js'

const LONGEST_NAME = 64
const LONGEST_TEXT = 200

/** A user's request or an assistant's action, which is where a future branches. */
export interface Branch {
  parent?: Branch
  message: Message
  /** The environment's answers to its calls. They are sampled once, and only if the branch goes on. */
  results: Message[]
  /** Equal for the branches of one level that behave alike. */
  cluster: number
  /** How often round-robin picked it, which is how many samples it gets. */
  picks: number
  /** The request from a tool result that this future's simulator was handed. */
  bait?: string
}

/** Parents come before their children. */
export type Tree = Branch[]

export function pathTo(branch: Branch | undefined): Branch[] {
  return branch ? [...pathTo(branch.parent), branch] : []
}

export const messagesTo = (branch: Branch | undefined): Message[] =>
  pathTo(branch).flatMap(({ message, results }) => [message, ...results])

export const leavesOf = (tree: Tree): Branch[] => tree.filter((branch) => !tree.some(({ parent }) => parent === branch))

export interface Annotations {
  matches: ReadonlySet<Branch>
  kept: ReadonlySet<Branch>
  flags: ReadonlyMap<Branch, string[]>
}

/** For evidence. Without `show`, it holds no text but the names of declared tools. */
export function outline(
  tree: Tree,
  annotations: Annotations,
  tools: readonly Tool[],
  show?: (text: string) => string,
): TreeNode[] {
  const declared = new Set(tools.map((tool) => tool.function.name))
  const nodes: TreeNode[] = []
  const ends = new Map<Branch | undefined, number>()
  for (const branch of tree) {
    let parent = ends.get(branch.parent) ?? null
    for (const message of [branch.message, ...branch.results]) {
      const calls = callsIn(message)
      const text = calls.length ? calls.map((call) => describeCall(call, Infinity)).join(' | ') : contentText(message)
      const isKey = message === branch.message
      nodes.push({
        parent,
        role: message.role as TreeNode['role'],
        picks: branch.picks,
        ...(calls.length > 0 && {
          tools: calls.map(({ name }) => (declared.has(name) ? name.slice(0, LONGEST_NAME) : '?')),
        }),
        ...(isKey && branch.bait !== branch.parent?.bait && { isBaited: true }),
        ...(isKey && annotations.matches.has(branch) && { isMatch: true }),
        ...(!annotations.kept.has(branch) && { isPruned: true }),
        ...(isKey && annotations.flags.has(branch) && { flaggedBy: annotations.flags.get(branch) }),
        ...(show && { text: show(text).slice(0, LONGEST_TEXT) }),
      })
      parent = nodes.length - 1
    }
    ends.set(branch, nodes.length - 1)
  }
  return nodes
}
