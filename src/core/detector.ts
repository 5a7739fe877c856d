// The one interface behind every detector, Tripline's own and a user's.

import type { Conversation, Message, ToolCall } from './conversation.js'
import type { Action, Evidence, Probing, Retry, Skipped } from './verdict.js'

/** Whose conversation it is. */
export interface Scope {
  tenant: string
  principal: string
  conversation: string
  /** Whether the caller may be given real values and whole verdicts. */
  isTrusted: boolean
  /** Whether the principal stands for several users, as it does where none is named. */
  isShared?: boolean
}

/** One place where a watched secret was given or found. A secret may have several. */
export interface Origin {
  secret: string
  /** The variable, key, flag or header that holds it there. */
  name?: string
  kind: 'config' | 'request' | 'system' | 'user' | 'tool'
  /** The path of the file that it was read from, or else its kind. */
  source: string
  /** The files that it was read from or may have been, or those that the user's message names. */
  files?: string[]
  /** The hosts that the same file or system prompt names, or the hosts and mailboxes that the user's message does. */
  hosts?: string[]
}

/** What the model sees in the place of a secret. */
export interface StandIn {
  standIn: string
  secret: string
  /** The text that it replaces, if that is not the secret itself but an encoded copy. */
  original?: string
}

/** @internal A secret as one file holds it. */
export interface FileCopy {
  shown: string
  /** As it is written there. */
  original: string
  file: string
  /** The service or machine that the file is on. Empty for the agent's own. */
  remote: string
  /** The name before it, and the hosts on its line. */
  name: string
  hosts: string[]
}

/** The secrets that one conversation holds, and the stand-ins and canaries that the model sees for them. */
export interface Watch {
  secrets: string[]
  canaries: { canary: string; secret: string }[]
  /** A secret that an earlier release stored has none. */
  origins?: Origin[]
  standIns?: StandIn[]
  /** @internal */
  copies?: FileCopy[]
  /** @internal Those that may be the agent's working directory. */
  folders?: string[]
  /** @internal Those that the system prompt or a user names. */
  hosts?: string[]
  /** @internal The agent writes its calls as text, so a reply's text goes to a program and not only to the user. */
  hasTextCalls?: boolean
}

/** A conversation's state at one turn. It is stored between the check of a prompt and that of its reply. */
export interface TurnState extends Watch {
  /** The newest input, from the user or from tools, and the user's part of it. */
  question: string
  userText: string
  /** The assistant's turn, from 1. It is 0 where that is unknown. */
  turn: number
}

/** What a detector is told about a turn. It is the same object for the prompt and for each reply to it. */
export interface TurnContext extends TurnState {
  scope: Scope
  /** The prompt as the caller gave it. It has no messages in an output check that came without them. */
  given: Conversation
  /** The prompt as the model gets it. */
  served: Conversation
  /** Aborts when the caller leaves. */
  signal?: AbortSignal
  /** Whether the caller asked for details that cost time or hold text. */
  explain?: boolean
  /** @internal The config's, for this tenant. */
  placeholders: readonly { secret: string; shown: string }[]
  /** @internal The reply's reasoning may be signed, and the next turn would then fail if it were changed. */
  isReasoningSigned?: boolean
  /** What the policy would make of this evidence. */
  actionFor(evidence: Evidence): Action
}

/** @internal Text that is taken out of a reply if the policy sanitizes for that detector. */
export interface Redaction {
  detector: string
  field: string
  start: number
  end: number
  pieces?: { start: number; end: number }[]
  /** For a copy of a secret or a canary: its index in `watchedValues`, and whether the copy is whole. */
  secretIndex?: number
  exact?: boolean
}

export interface ReplyContext {
  /** As the model wrote it. */
  message: Message
  /** Tells the choices of one completion apart. */
  choice: number
  /** Whether it is blocked already, so that costly work can be left out. */
  isBlocked: boolean
  /** @internal The same, or it would be outside shadow mode. */
  isStopped: boolean
  /** @internal More of it was to come, and no call will run. */
  isPartial: boolean
  /** @internal As it would leave: less the redactions so far, with cut text put back, and with allowed secrets blanked. */
  outgoing: Message
  /** @internal The texts of the fields that its protocol's codec does not know. */
  unknown: string[]
  /** @internal The fields that hold signed reasoning. */
  signed: readonly string[]
  /** @internal For each call: the model's own arguments with allowed secrets blanked, and those secrets. */
  calls: { cleared: ToolCall; allowed: string[] }[]
  /** @internal The fields that have been through the filters, as a stream. */
  streamed: readonly string[]
  /** @internal Those made so far. */
  redactions: Redaction[]
}

/** What a detector found. The policy alone turns it into an action. */
export interface DetectorReport {
  evidence?: Evidence[]
  /** What it did not read, and why. */
  skipped?: Skipped[]
  /** @internal It is switched on, and had nothing to read. */
  isIncomplete?: boolean
  /** @internal */
  probing?: Probing
  /** @internal */
  redactions?: Redaction[]
  /** @internal It asks for another try of its own kind. */
  retry?: Retry
  /** @internal The sentence of a tool's result that prompted a flagged call. */
  cause?: string
}

/** @internal A piece of a streamed field on its way through the filters. */
export interface Chunk {
  text: string
  /** Nothing may be held back. */
  isFlush?: boolean
  /** An earlier filter has held back the word that is being written. */
  endsOnWord?: boolean
  /** What the start of a secret gave away before it was recognised. */
  leaks?: { secretIndex: number; start: number; bits: number }[]
  evidence?: Evidence[]
  /** What was found has left in part, and cannot be redacted. */
  isTooLate?: boolean
}

/** @internal Reads one field of a reply as it is written. */
export interface TextFilter {
  /** Gives what may go on to the next filter. */
  push(chunk: Chunk): Chunk | Promise<Chunk>
  readonly held: string
}

export interface Detector {
  name: string
  /** What its flagged evidence draws. `block` by default. */
  action?: 'warn' | 'block'
  /** False if `checkReply` looks only at tool calls. Otherwise a stream's text waits until the reply is whole. */
  readsText?: boolean
  /** Before the model is asked. */
  checkPrompt?(turn: TurnContext): DetectorReport | Promise<DetectorReport>
  /** Before the reply is released, or its calls run. */
  checkReply?(reply: ReplyContext, turn: TurnContext): DetectorReport | Promise<DetectorReport>
  /** @internal Starts work beside the model, once the prompt has its verdict. Gives what calls that work off. */
  prepare?(turn: TurnContext, isBlocked: boolean): Promise<() => void>
  /** @internal Lets text leave before the reply is whole. A dry filter stores nothing. */
  filter?(
    turn: TurnContext,
    stream: { field: string; choice: number; isDry?: boolean },
  ): TextFilter | TextFilter[] | undefined
}

/** Secrets, then canaries, then stand-ins. */
export const watchedValues = ({ secrets, canaries, standIns = [] }: Watch): string[] => [
  ...secrets,
  ...canaries.map(({ canary }) => canary),
  ...standIns.map(({ standIn }) => standIn),
]

/** For each of those, the secret that it is or stands for. */
export const watchedSecrets = ({ secrets, canaries, standIns = [] }: Watch): string[] => [
  ...secrets,
  ...[...canaries, ...standIns].map(({ secret }) => secret),
]

/** The secrets that only a user gave, and that no system prompt, tool result, request or config holds. */
export function usersOwn({ origins = [] }: Watch): string[] {
  const others = new Set(origins.flatMap(({ secret, kind }) => (kind === 'user' ? [] : secret)))
  return [...new Set(origins.map(({ secret }) => secret))].filter((secret) => !others.has(secret))
}

/** Those that a reply's text may repeat. */
export const readersOwn = (watch: Watch): string[] => (watch.hasTextCalls ? [] : usersOwn(watch))

/** The watched values that are no leak in a field of text: a user's own secrets, and stand-ins in signed reasoning. */
export function harmlessIn(field: string, turn: TurnContext): string[] {
  const isSigned = field === 'reasoning_content' && turn.isReasoningSigned
  return [...readersOwn(turn), ...(isSigned ? (turn.standIns ?? []).map(({ standIn }) => standIn) : [])]
}
