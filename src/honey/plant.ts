import type { Conversation, Message } from '../core/conversation.js'
import { discoverSecrets } from '../secrets/discover.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import type { Sighting } from '../secrets/formats/json-strings.js'
import {
  type CanaryOptions,
  checkCanaryOptions,
  detectionChance,
  type Lineup,
  lineupOf,
  MAX_CANARIES,
} from './canaries.js'
import { occurrences, replaceEach } from './occurrences.js'
import { rewriteMessages, type Slot, slotsOf } from './slots.js'
import { weave } from './weave.js'

/** Each planted secret takes a pass over the conversation, and a tool result can hold any number. */
export const MAX_PLANTED = 64
const MAX_CANDIDATES = MAX_PLANTED * (MAX_CANARIES + 1)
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

/** A conversation that was planted, or whose tools echo a canary, has canaries among its apparent secrets. */
function realLineups(candidates: string[], slots: readonly Slot[], options: PlantOptions): Lineup[] {
  const isShown = (value: string, where = slots): boolean => where.some(({ text }) => occurrences(text, [value]).length)
  let lineups: Lineup[] = []
  const canaries = new Set<string>()
  for (const secret of candidates.slice(0, MAX_CANDIDATES)) {
    // The canaries of the last secret may come before it, so the search runs a little past the limit.
    if (lineups.length > MAX_PLANTED + MAX_CANARIES) break
    if (canaries.has(secret) || secret.length < SHORTEST_PLANTED || !isShown(secret)) continue
    const lineup = lineupOf(secret, options)
    const isWhole = lineup.canaries.every((canary) => isShown(canary))
    // Two short passwords may be each other's look-alikes by chance, and then neither may be taken for a canary.
    const isRival = (canary: string): boolean =>
      candidates.includes(canary) && isShown(canary, slots.filter(isInstruction))
    if (!lineup.canaries.length || (!isWhole && lineup.canaries.some(isRival))) continue
    for (const canary of lineup.canaries) canaries.add(canary)
    lineups = [...lineups.filter((each) => !canaries.has(each.secret)), lineup]
  }
  return lineups.slice(0, MAX_PLANTED)
}

/** Sets k canaries beside each secret. The same key and secret always give the same text, and planting twice adds nothing. */
export function plantCanaries(conversation: Conversation, options: PlantOptions): Planting {
  checkCanaryOptions(options)
  const { formats, beta } = options
  const discovered = discoverSecrets(conversation, formats).map(({ value }) => value)
  const candidates = [...new Set([...(options.secrets ?? []), ...(conversation.secrets ?? []), ...discovered])]
  const slots = slotsOf(conversation.messages)
  // Tool definitions are not rewritten, so a secret in one would be marked as real.
  const tools = JSON.stringify(conversation.tools ?? [])
  const lineups = realLineups(candidates, slots, options).filter(({ secret }) => !occurrences(tools, [secret]).length)
  // Longest first: a URL is planted whole, before the password in it.
  lineups.sort((a, b) => b.secret.length - a.secret.length)
  const planted = lineups.filter((lineup) => plantLineup(slots, lineup, formats))
  const canaries = planted.flatMap(({ secret, canaries }) => canaries.map((canary) => ({ canary, secret })))
  const fake = new Set(canaries.map(({ canary }) => canary))
  const secrets = candidates.filter((value) => value && !fake.has(value))
  const found = new Set([...discovered, ...planted.map(({ secret }) => secret)])
  const visible = secrets.filter((secret) => found.has(secret) || slots.some(({ text }) => text.includes(secret)))
  let next = 0
  return {
    messages: rewriteMessages(conversation.messages, () => slots[next++].text),
    canaries,
    secrets,
    detectionChance: detectionChance(canaries.length, visible.length, beta),
  }
}
