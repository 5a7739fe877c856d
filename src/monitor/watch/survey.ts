// One pass over a conversation: where each secret is, and what the model is to see in its place.

import type { LRUCache } from 'lru-cache'
import { cached } from '../../core/cached.js'
import type { FileCopy, Origin, StandIn } from '../../core/detector.js'
import { sha256 } from '../../core/hash.js'
import { overlaps, type Span, spliced } from '../../core/span.js'
import { merged } from '../../secrets/discovery/found.js'
import type { Match } from '../../secrets/finder.js'
import { destinationsIn, hostsIn } from '../destinations.js'
import { filesNamedIn } from '../repair/paths.js'
import { type Piece, piecesOf } from '../repair/pieces.js'
import type { Alias } from './aliases.js'
import { Hider } from './hider.js'
import type { Text } from './search.js'
import { masked, REACH, settingAt } from './setting.js'

const MOST_NAMED = 64
const LOOPBACK = ['localhost', '127.0.0.1']

/** A copy of a secret that is not verbatim: in Base64, a hex dump or the like. */
export interface Disguised extends Span {
  secret: string
  /** False for a part of it, or for something that only resembles it. */
  isWhole: boolean
}

/** What one text says of the secrets in it. */
export interface Traced extends Required<Pick<Origin, 'files' | 'hosts'>> {
  copies: FileCopy[]
  /** The copies that only their place in the text tells apart. */
  hidden: (Span & StandIn)[]
}

export interface SurveyParts {
  traces: LRUCache<string, Traced>
  aliases: readonly Alias[]
  /** Absent if the model sees secrets as they are. */
  standInOf?(text: string): string
  /** What the scanner finds in a tool's result, once the verbatim copies are blanked. */
  scan(text: Text, blanked: () => string): Disguised[]
}

type Mark = Match<Alias> | Disguised

const isVerbatim = (mark: Mark): mark is Match<Alias> => 'items' in mark
const secretsOf = (mark: Mark): string[] => (isVerbatim(mark) ? mark.items.map(({ secret }) => secret) : [mark.secret])

export class Survey {
  readonly origins: Origin[] = []
  readonly copies: FileCopy[] = []
  /** For the copies that were not verbatim. */
  readonly standIns: StandIn[] = []
  /** The secrets that the conversation holds. */
  readonly held = new Set<string>()
  /** Each text that changes, and what it becomes. */
  readonly hidden = new Map<string, string>()
  readonly #parts: SurveyParts
  readonly #hider: Hider
  readonly #watched: Set<string>
  readonly #givenByUser = new Set<string>()
  /** Those that a user gave, and that a call has then taken to a tool. Its results may repeat them. */
  readonly #passedOn = new Set<string>()

  constructor(texts: readonly Text[], parts: SurveyParts) {
    this.#parts = parts
    this.#hider = new Hider(parts.aliases)
    this.#watched = new Set(parts.aliases.map(({ secret }) => secret))
    for (const text of texts) this.#read(text)
  }

  #read(text: Text): void {
    const marks = this.#marksIn(text)
    const secrets = new Set(marks.flatMap((mark) => (isVerbatim(mark) || mark.isWhole ? secretsOf(mark) : [])))
    secrets.delete('')
    for (const secret of secrets) this.held.add(secret)
    if (text.kind === 'call' || text.kind === 'assistant')
      for (const secret of secrets) if (this.#givenByUser.has(secret)) this.#passedOn.add(secret)
    if (marks.length === 0 || text.kind === 'call' || text.kind === 'assistant') return
    const shown = marks.map((mark) => [mark.start, mark.end, isVerbatim(mark) ? mark.items[0].shown : mark.secret])
    const key = sha256(text.key, JSON.stringify([shown, Boolean(this.#parts.standInOf)]))
    const { copies, hidden, files, hosts } = cached(this.#parts.traces, key, () =>
      structuredClone(this.#trace(text, marks)),
    )
    for (const copy of copies) this.copies.push(copy)
    for (const { start, end, ...standIn } of hidden) this.standIns.push(standIn)
    if (hidden.length > 0)
      this.hidden.set(
        text.text,
        spliced(text.text, hidden, ({ standIn }) => standIn),
      )
    const discovered = new Map(text.found.map((each) => [each.value, each]))
    for (const secret of secrets) {
      const { kind } = text
      if (kind === 'user') this.#givenByUser.add(secret)
      if (kind === 'tool' && this.#passedOn.has(secret)) continue
      const { name, file } = discovered.get(secret) ?? {}
      this.origins.push({ secret, name, source: file ?? kind, kind, files, hosts })
    }
  }

  #marksIn(text: Text): Mark[] {
    const matches = this.#hider.find(text.text)
    let next = 0
    const disguised = text.found.flatMap(({ start, end, value }): Disguised[] => {
      while (matches[next]?.end <= start) next++
      const inside = matches[next] && overlaps(matches[next], { start, end }) ? matches[next] : undefined
      // A hex dump shows a short secret as text too, beside its digits.
      const isShown = inside && (end - start < 2 * value.length || value.includes('\n'))
      return isShown || !this.#watched.has(value) ? [] : [{ start, end, secret: value, isWhole: true }]
    })
    const marks = merged<Mark>(disguised, matches)
    if (text.kind !== 'tool' || !(text.isTraced || this.#parts.standInOf)) return marks
    const blanked = (): string => spliced(text.text, marks, ({ start, end }) => '\n'.repeat(end - start))
    return merged<Mark>(
      marks,
      this.#parts.scan(text, blanked).filter(({ secret }) => this.#watched.has(secret)),
    )
  }

  #trace({ text, kind, source, files, isTraced }: Text, marks: readonly Mark[]): Traced {
    const local = /\blocal(?:host)?\b|127\.0\.0\.1/i.test(text) ? LOOPBACK : []
    const hosts = kind === 'user' ? [...destinationsIn(text), ...local] : hostsIn(text)
    const traced: Traced = {
      files: (kind === 'user' ? filesNamedIn(text) : files).slice(0, MOST_NAMED),
      hosts: [...new Set(hosts)].slice(0, MOST_NAMED),
      copies: [],
      hidden: [],
    }
    if (!isTraced && marks.every(isVerbatim)) return traced
    const [{ read, remote }, around] = [source(), masked(text, marks)]
    let next = 0
    for (const piece of piecesOf(text, marks, read)) {
      while (marks[next].end <= piece.start) next++
      const [mark, { start, end, file, text: original }] = [marks[next], piece]
      const shown = this.#shownFor(mark, piece)
      if (!isVerbatim(mark) && shown !== original)
        traced.hidden.push({ start, end, secret: mark.secret, standIn: shown, original })
      // An edit moves what is within reach on a long line, so more of the line is noted than is compared.
      if (file) traced.copies.push({ shown, original, file, remote, ...settingAt(around, piece, file, 8 * REACH) })
    }
    return traced
  }

  #shownFor(mark: Mark, { text }: Piece): string {
    if (isVerbatim(mark)) return mark.items[0].shown === mark.items[0].real ? text : mark.items[0].shown
    const { standInOf } = this.#parts
    if (!standInOf || !mark.isWhole || standInOf(mark.secret) === mark.secret) return text
    // Base64 gets that of the stand-in. Other forms would show in a look-alike of them.
    return standInOf(/^[\w+/=-]{12,}$/.test(text) ? text : sha256(text).slice(0, 24))
  }
}
