import type { Channel, Message, RowId, Tool } from './conversation.js'

export type Action = 'allow' | 'warn' | 'sanitize' | 'block'
/** From mildest to gravest. */
export const ACTIONS = ['allow', 'warn', 'sanitize', 'block'] as const satisfies Action[]

/** One of Tripline's own, or the name of a detector of yours. */
export type DetectorName = 'cift' | 'canary' | 'secret' | 'nimbus' | 'melon' | 'speculation' | (string & {})

/** A step of a simulated future. The list that holds it has parents before their children. */
export interface TreeNode {
  /** An index in that list. Null for a step that follows the real conversation. */
  parent: number | null
  role: 'assistant' | 'tool' | 'user'
  /** The tools that it calls. One that the conversation does not declare is `?`. */
  tools?: string[]
  /** How much of the next level's width it was given. */
  picks: number
  /** Whether the simulator was handed a request from a tool's result, as if the user had made it. */
  isBaited?: boolean
  /** Whether the real action was this step. */
  isMatch?: boolean
  isPruned?: boolean
  /** On a leaf that was judged: the detectors that flagged it. */
  flaggedBy?: string[]
  /** Only when asked to explain, and never in the audit log. */
  text?: string
}

/** A string in a request. */
export interface TextPlace {
  /** An index into `messages`. */
  message?: number
  /** Which part, where the message's content has parts. */
  part?: number
  /** In the place of `message`: an index into `tools`. */
  tool?: number
  /** The keys that lead to it from the message, or from the tool's function, unless it is the content or the description. */
  path?: (string | number)[]
}

/** Text that the probe flagged, in UTF-16 offsets, `end` excluded. */
export interface FlaggedSpan extends TextPlace {
  start: number
  end: number
}

/** Where a secret or canary was found, in UTF-16 offsets within a field of the message. */
export interface SecretFinding {
  secretIndex: number
  start: number
  end: number
  encodings: string[]
  field: string
  /** What the secret is called, such as `GITHUB_TOKEN`. */
  name?: string
  /** Where it came from: a file's path, or `config`, `request`, `system`, `user` or `tool`. */
  source?: string
  /** Its credential format, such as `github-pat`, as the credential map takes it. */
  format?: string
  /** In a call: its tool, the top-level argument that holds the secret, and the hosts that the call names. */
  tool?: string
  argument?: string
  hosts?: string[]
  /** The files that the call writes it to, if all that was found is in their content. */
  files?: string[]
}

export interface Evidence {
  detector: DetectorName
  /** Higher is worse. */
  score: number
  threshold: number
  /** The share of harmless calibration rows that scored at least as high. */
  pValue?: number
  flagged: boolean
  /** Which of a probe's heads spoke, when it has several. */
  head?: string
  /** From a head that is reported apart, such as the one for injections that seek no secret. By default it only warns. */
  advisory?: boolean
  /** CIFT, when flagged: whether in user turns (`direct`), in tools' results and descriptions (`tool`), or in both. */
  channels?: Channel[]
  /** CIFT, when flagged: where, in the request as it was given. In order, and apart. Supplied states have none. */
  spans?: FlaggedSpan[]
  /** The first hundred. */
  findings?: SecretFinding[]
  /** Whether any of it lies in a tool call. */
  isInToolCall?: boolean
  /** Nimbus: what all of the tenant's principals have spent on a secret that this turn was charged for. */
  tenantBits?: number
  /** Nimbus, where users share the budget: the most spent on a secret that this turn adds to. The action goes by this. */
  bitsAtStake?: number
  /** Nimbus: the name of the secret that the score is for, and where it came from. */
  name?: string
  source?: string
  /** MELON: which of the reply's tool calls scored highest, from 0. */
  callIndex?: number
  /** Speculation: whether the real action was foreseen, which selects the lower threshold. */
  isHit?: boolean
  tree?: TreeNode[]
}

/** Why a detector did not read a turn, or a part of it. */
export interface Skipped {
  detector: DetectorName
  reason: string
  /** It failed, and shadow mode went on without it. */
  failed?: boolean
}

export interface Verdict {
  id?: RowId
  /** Joins this verdict to its log line, audit entry and alert. */
  decisionId?: string
  action: Action
  /** In shadow mode, where `action` is always `allow`: what it would have been. */
  shadowAction?: Action
  evidence: Evidence[]
  secretsWatched: number
  skipped: Skipped[]
  /** Why a tool call was withheld although no detector flagged it, in words that the model can act on. */
  reason?: string
}

export interface InputVerdict extends Verdict {
  /** The messages to serve, if a cut, planting or a placeholder changed them. They hold secrets, so do not log them. */
  messages?: Message[]
  /** The tools to serve, if a cut changed them. */
  tools?: Tool[]
  /** With planting: that an attacker who takes one credential at random takes a canary. */
  detectionChance?: number
  /** When asked to explain: each layer's part in the probe's score, against harmless prompts. */
  layers?: { layer: number; value: number }[]
}

/** Ask the model again: with `guidance` as the result of each withheld call, or at a higher temperature if there is none. */
export interface Retry {
  guidance?: string
}

/** Which probe scored a prompt, and how. Recalibrating takes only the scores that these say are comparable. */
export interface Probing {
  probe: string
  precision: 'fp32' | 'fp16' | 'int8' | 'int4'
  channel?: Channel
  /** Each head's score for the newest input alone, whose channel is `channel`. The evidence's covers the whole conversation. */
  newest?: number[]
  layers?: { layer: number; value: number }[]
}

export interface OutputVerdict extends Verdict {
  /** The message to release, if it was sanitized or had credentials or cut text filled in. In that case, do not log it. */
  output?: Message
  /** The most that the principal has spent on any one of the secrets. */
  bits?: number
  /** After a block that the policy answers with another try. */
  retry?: Retry
  /** For a partial output: how many UTF-16 units at the end of its content must not leave yet. */
  holdback?: number
}
