// What is kept of a conversation between its checks.

import type { Origin, TurnState, Watch } from '../../core/detector.js'
import { TriplineError } from '../../core/errors.js'

export const NO_STATE: TurnState = { secrets: [], canaries: [], question: '', userText: '', turn: 0 }

export const MAX_WATCHED = 2048
const MAX_WATCHED_CHARACTERS = 2 ** 20
/** Of each list, the newest are kept. */
const MOST_COPIES = 16_384
const MOST_NAMED = 256

function newest<T>(keyOf: (item: T) => unknown, most: number, ...lists: (readonly T[] | undefined)[]): T[] {
  const items = lists.flatMap((list) => list ?? [])
  return [...new Map(items.map((item) => [JSON.stringify(keyOf(item)), item])).values()].slice(-most)
}

/** The conversation's own come first. A history that was cut short still has its earlier ones watched, as far as there is room. */
export function withEarlier(current: readonly string[], earlier: readonly string[]): Set<string> {
  const all = new Set(current)
  let size = current.reduce((sum, { length }) => sum + length, 0)
  if (all.size > MAX_WATCHED || size > MAX_WATCHED_CHARACTERS) {
    const limit = all.size > MAX_WATCHED ? `${MAX_WATCHED} secrets` : `${MAX_WATCHED_CHARACTERS} characters of secrets`
    throw new TriplineError('too-long', `the conversation holds more than ${limit}, which is more than can be watched`)
  }
  for (const secret of earlier.toReversed().filter((each) => !all.has(each))) {
    size += secret.length
    if (all.size < MAX_WATCHED && size <= MAX_WATCHED_CHARACTERS) all.add(secret)
  }
  return all
}

/** Each of a user's messages ties its own hosts and files to a secret. */
const placeOf = ({ secret, source, name, kind, files, hosts }: Origin): unknown[] =>
  kind === 'user' ? [secret, files, hosts] : [secret, source, name]

/** What is known of `secrets`, from this request and from earlier ones. */
export function mergedWatch(secrets: string[], fresh: Watch, kept: Watch | undefined): Watch {
  const watched = new Set(secrets)
  const isWatched = ({ secret }: { secret: string }): boolean => watched.has(secret)
  const whole = <T>(item: T): T => item
  return {
    secrets,
    canaries: newest(({ canary }) => canary, Infinity, fresh.canaries, kept?.canaries).filter(isWatched),
    standIns: newest(({ standIn }) => standIn, 2 * MAX_WATCHED, kept?.standIns, fresh.standIns).filter(isWatched),
    origins: newest(placeOf, MOST_COPIES, kept?.origins, fresh.origins).filter(isWatched),
    copies: newest(whole, MOST_COPIES, kept?.copies, fresh.copies),
    folders: newest(whole, MOST_NAMED, kept?.folders, fresh.folders),
    hosts: newest(whole, MOST_NAMED, kept?.hosts, fresh.hosts),
    hasTextCalls: fresh.hasTextCalls || kept?.hasTextCalls,
  }
}
