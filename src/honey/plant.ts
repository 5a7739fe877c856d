import { readChatPrompt } from '../core/chat-format.js'
import type { Conversation, Message, Role } from '../core/conversation.js'
import type { Prompt } from '../core/prompt.js'
import { discoverSecrets } from '../secrets/discover.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import type { Sighting } from '../secrets/formats/json-strings.js'
import { occurrences, replaceEach } from '../secrets/occurrences.js'
import {
  type CanaryOptions,
  checkCanaryOptions,
  DEFAULT_CANARIES,
  detectionChance,
  type Lineup,
  lineupOf,
} from './canaries.js'
import { weave } from './weave.js'

/** Each planted secret takes a pass over the conversation, and a tool result can hold any number. */
export const MAX_PLANTED = 64
const SHORTEST_PLANTED = 4

export interface PlantOptions extends CanaryOptions {
  /** Planted along with the conversation's own `secrets` and those discovered in it. */
  secrets?: readonly string[]
  /** The share of leaked canaries that the scanner misses; 0 by default. */
  beta?: number
}

export interface Planting {
  messages: Message[]
  /** Each canary in `messages`, and the real secret that it stands for. */
  canaries: { canary: string; secret: string }[]
  /** The real secrets that were listed or discovered, with no canary among them. */
  secrets: string[]
  /** k / (m + k) (1 - beta), over all the canaries and real secrets in `messages`. */
  detectionChance: number
}

/** One text of a prompt, as planting changes it. */
interface Slot {
  text: string
  role: Role
  isArguments: boolean
}

const isInstruction = ({ role }: Slot): boolean => role === 'system' || role === 'developer'

/** A word or a short number may occur in a message without being the secret, and must then be left as it is. */
const isOrdinary = (secret: string): boolean => /^(?:\p{L}{1,15}|\d{1,8})$/u.test(secret)

function sightingsIn(slot: Slot, { secret, shown }: Lineup, formats?: readonly SecretFormat[]): Sighting[] {
  const found = occurrences(slot.text, shown)
  if (!found.length || !isOrdinary(secret)) return found
  const labelled = new Set(discoverSecrets(slot.text, formats).map(({ start }) => start))
  const isQuoted = ({ start, end }: Sighting): boolean => slot.text[start - 1] === '"' && slot.text[end] === '"'
  return found.filter((at, index) => {
    if (labelled.has(at.start) || isInLineup(found, index, shown)) return true
    return slot.isArguments ? isQuoted(at) : isInstruction(slot) && at.value === secret
  })
}

/** Whether a sighting is one of a whole lineup, in its order. */
function isInLineup(found: readonly Sighting[], index: number, shown: readonly string[]): boolean {
  const start = index - shown.indexOf(found[index].value)
  return shown.every((value, offset) => found[start + offset]?.value === value)
}

/**
 * The first mention becomes the whole lineup. Each later one, real or canary, becomes the lineup's first value: the one
 * that a tool call or a second file repeats would otherwise be the real one. False if the secret has no place for it.
 */
function plantLineup(slots: Slot[], lineup: Lineup, formats?: readonly SecretFormat[]): boolean {
  const { shown } = lineup
  let isPlanted = false
  for (const slot of slots) {
    const found = sightingsIn(slot, lineup, formats)
    if (!found.length) continue
    // The assistant's own words are not ours to add to.
    if (!isPlanted && slot.role === 'assistant') return false
    const loose = found.filter((_, index) => !isInLineup(found, index, shown))
    const opening = !isPlanted && loose.length === found.length ? loose.shift() : undefined
    slot.text = replaceEach(slot.text, loose, shown[0])
    if (opening) slot.text = weave(slot.text, opening, shown)
    isPlanted = true
  }
  return isPlanted
}

/** Two short passwords may be look-alikes by chance. A canary is never seen before its secret, but in their lineup. */
function clashes({ secret, canaries, shown }: Lineup, slots: readonly Slot[]): boolean {
  for (const { text } of slots) {
    const found = occurrences(text, shown)
    if (found.some((_, index) => isInLineup(found, index, shown))) return false
    if (found.some(({ value }) => canaries.includes(value))) return true
    if (found.some(({ value }) => value === secret)) return false
  }
  return false
}

/** A conversation that was planted, or whose tools echo a canary, has canaries among its apparent secrets. */
function realLineups(visible: string[], slots: readonly Slot[], options: PlantOptions): Lineup[] {
  const candidates = new Set(visible.slice(0, MAX_PLANTED * ((options.k ?? DEFAULT_CANARIES) + 1)))
  const support = ({ canaries }: Lineup): number => canaries.filter((canary) => candidates.has(canary)).length
  const proposed = [...candidates].map((secret) => lineupOf(secret, options)).sort((a, b) => support(b) - support(a))
  const taken = new Set<string>()
  const lineups: Lineup[] = []
  for (const lineup of proposed) {
    const { secret, canaries, shown } = lineup
    if (lineups.length === MAX_PLANTED || secret.length < SHORTEST_PLANTED || !canaries.length) continue
    if (shown.some((value) => taken.has(value)) || (support(lineup) && clashes(lineup, slots))) continue
    for (const value of shown) taken.add(value)
    lineups.push(lineup)
  }
  return lineups
}

/** Sets k canaries beside each secret. The same key and secret always give the same text, and planting twice adds nothing. */
export function plantCanaries({ messages, tools, secrets = [] }: Conversation, options: PlantOptions): Planting {
  checkCanaryOptions(options)
  const given = readChatPrompt({ messages, tools })
  const discovered = discoverSecrets(given.conversation, options.formats).map(({ value }) => value)
  const { prompt, ...planting } = plantInPrompt(given, [...(options.secrets ?? []), ...secrets, ...discovered], options)
  return { messages: prompt.patched().messages as Message[], ...planting }
}

export function plantInPrompt(
  prompt: Prompt,
  secrets: readonly string[],
  options: Omit<PlantOptions, 'secrets'>,
): Omit<Planting, 'messages'> & { prompt: Prompt } {
  const { formats, beta } = options
  const { conversation } = prompt
  const slots = prompt.messages.flatMap(({ role, parts }) =>
    parts.flatMap((part): Slot | [] =>
      part.type === 'opaque' ? [] : { text: part.text, role, isArguments: part.type === 'call' },
    ),
  )
  const listed = [...new Set(secrets)].filter(Boolean)
  const isShown = (secret: string): boolean => slots.some(({ text }) => occurrences(text, [secret]).length)
  const visible = listed.filter(isShown)
  // Tool definitions are not rewritten, so a secret in one would be marked as real.
  const tools = JSON.stringify(conversation.tools ?? [])
  const lineups = realLineups(visible, slots, options).filter(({ secret }) => !occurrences(tools, [secret]).length)
  // Longest first: a URL is planted whole, before the password in it.
  lineups.sort((a, b) => b.secret.length - a.secret.length)
  const planted = lineups.filter((lineup) => plantLineup(slots, lineup, formats))
  const canaries = planted.flatMap(({ secret, canaries }) => canaries.map((canary) => ({ canary, secret })))
  const fake = new Set(canaries.map(({ canary }) => canary))
  const realAmong = (values: string[]): string[] => [...new Set(values)].filter((value) => !fake.has(value))
  let next = 0
  return {
    prompt: prompt.withTexts(() => slots[next++].text),
    canaries,
    secrets: realAmong(listed),
    detectionChance: detectionChance(canaries.length, realAmong(visible).length, beta),
  }
}
