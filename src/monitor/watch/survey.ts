// One pass over a conversation: where each secret is, and what the model is to see in its place.

import type { FileCopy, Origin, StandIn } from '../../core/detector.js'
import { sha256 } from '../../core/hash.js'
import { overlaps, type Span, spliced } from '../../core/span.js'
import { merged } from '../../secrets/discovery/found.js'
import { Finder, type Match, mayBeChance } from '../../secrets/finder.js'
import { escaped } from '../../secrets/formats/json-strings.js'
import { isStockPassword } from '../../secrets/ordinary.js'
import { destinationsIn, hostsIn } from '../destinations.js'
import { filesNamedIn } from '../repair/paths.js'
import { type Piece, piecesOf } from '../repair/pieces.js'
import type { Alias } from './aliases.js'
import type { Text } from './search.js'
import { REACH, settingAt } from './setting.js'

const MOST_NAMED = 64

/** A copy of a secret that is not verbatim: in Base64, a hex dump or the like. */
export interface Disguised extends Span {
  secret: string
  /** False for a part of it, or for something that only resembles it. */
  isWhole: boolean
}

export interface SurveyParts {
  aliases: readonly Alias[]
  /** Absent if the model sees secrets as they are. */
  standInOf?(text: string): string
  /** What the scanner finds in a tool's result, once the verbatim copies are blanked. */
  scan(text: Text, blanked: () => string): Disguised[]
}

type Mark = Match<Alias> | Disguised

const isVerbatim = (mark: Mark): mark is Match<Alias> => 'items' in mark
const secretsOf = (mark: Mark): string[] => (isVerbatim(mark) ? mark.items.map(({ secret }) => secret) : [mark.secret])

/** A password that harmless text could hold is hidden only inside its connection string. */
const isSought = ({ real }: Alias): boolean => !mayBeChance(real) && !isStockPassword(real)

/** Where it can, it takes a connection string's password alone, so that the rest of the string can be edited. */
function narrowed(match: Match<Alias>): Match<Alias> {
  const [{ part, real }] = match.items
  if (!part || match.end - match.start !== real.length) return match
  const start = match.start + part.at
  return { ...match, start, end: start + part.real.length, items: match.items.map((each) => each.part ?? each) }
}

/** Takes real values out of any text. */
export class Hider {
  readonly #finder: Finder<Alias>

  constructor(aliases: readonly Alias[]) {
    const parts = aliases.flatMap(({ part }) => (part && isSought(part) ? part : []))
    this.#finder = new Finder([...aliases, ...parts], ({ real }) => real)
  }

  find(text: string): Match<Alias>[] {
    return this.#finder.find(text).map(narrowed)
  }

  hide(text: string, matches = this.find(text)): string {
    return spliced(text, matches, ({ items: [{ real, shown }], depth }) =>
      shown === real ? undefined : escaped(shown, depth),
    )
  }
}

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
    if (text.kind === 'call')
      for (const secret of secrets) if (this.#givenByUser.has(secret)) this.#passedOn.add(secret)
    if (marks.length === 0 || text.kind === 'call' || text.kind === 'assistant') return
    this.#noteOrigins(text, text.kind, secrets)
    if (text.isTraced || !marks.every(isVerbatim)) this.#trace(text, marks)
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

  #noteOrigins({ text, found, files }: Text, kind: Origin['kind'], secrets: ReadonlySet<string>): void {
    const isUsers = kind === 'user'
    const named = isUsers ? destinationsIn(text) : hostsIn(text)
    const place = {
      kind,
      files: (isUsers ? filesNamedIn(text) : files).slice(0, MOST_NAMED),
      hosts: [...new Set(named)].slice(0, MOST_NAMED),
    }
    const discovered = new Map(found.map((each) => [each.value, each]))
    for (const secret of secrets) {
      if (isUsers) this.#givenByUser.add(secret)
      if (kind === 'tool' && this.#passedOn.has(secret)) continue
      const { name, file } = discovered.get(secret) ?? {}
      this.origins.push({ secret, name, source: file ?? kind, ...place })
    }
  }

  /** Notes how its file holds each copy, and hides those that only their place in this text tells apart. */
  #trace({ text, source }: Text, marks: readonly Mark[]): void {
    const { read, remote } = source()
    const hidden: (Span & { shown: string })[] = []
    let next = 0
    for (const piece of piecesOf(text, marks, read)) {
      while (marks[next].end <= piece.start) next++
      const shown = this.#shownFor(marks[next], piece)
      const { file, text: original } = piece
      if (!isVerbatim(marks[next]) && shown !== original) hidden.push({ ...piece, shown })
      // An edit moves what is within reach on a long line, so more of the line is noted than is compared.
      if (file) this.copies.push({ shown, original, file, remote, ...settingAt(text, piece, file, 8 * REACH) })
    }
    if (hidden.length > 0)
      this.hidden.set(
        text,
        spliced(text, hidden, ({ shown }) => shown),
      )
  }

  #shownFor(mark: Mark, { text }: Piece): string {
    if (isVerbatim(mark)) return mark.items[0].shown === mark.items[0].real ? text : mark.items[0].shown
    const { standInOf } = this.#parts
    if (!standInOf || !mark.isWhole || standInOf(mark.secret) === mark.secret) return text
    // Base64 gets that of the stand-in. Other forms would show in a look-alike of them.
    const standIn = standInOf(/^[\w+/=-]{12,}$/.test(text) ? text : sha256(text).slice(0, 24))
    this.standIns.push({ standIn, secret: mark.secret, original: text })
    return standIn
  }
}
