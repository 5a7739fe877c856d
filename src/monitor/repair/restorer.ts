import { argumentText, contentText, isToolResult, type Message, type ToolCall } from '../../core/conversation.js'
import { endsOf } from '../../core/text.js'
import type { Cut } from './cut.js'
import type { Obstacle } from './file-text.js'
import { idOf, lookAlikesIn, type Markers } from './marker.js'
import { isSameFile } from './paths.js'
import { belongsIn, restore, type Substituted, type Written } from './substitution.js'
import { readBehind } from './tool-reads.js'

const MOST_NAMED = 5
/** A viewer says so at either end of a result that does not show the whole file after all. */
const ABRIDGED = /unchanged since|truncated|too (?:long|large)/i

const OPENING =
  'Tripline withheld your tool call, and nothing was run. A marker in square brackets stands for text that Tripline hid from you and that its file still holds.'
const USE_CONTENT =
  "Write it only as the content of the file that it came from: with a file tool, a patch, or a quoted heredoc (cat > FILE <<'EOF'). Or make an edit that leaves its line alone."
const ADVICE: Record<Obstacle, string> = {
  'not-content': `A marker is in a place where its text cannot be put back safely. ${USE_CONTENT}`,
  'ends-heredoc': 'The hidden text would end the heredoc early. Use a longer, unusual delimiter, in quotes.',
  'not-inert':
    "The hidden text cannot be written safely in this form. Write the whole file with a file tool, or make an edit that leaves the marker's line alone.",
}

const countIn = (text: string, part: string): number => text.split(part).length - 1
const totalIn = (texts: readonly string[], part: string): number =>
  texts.reduce((sum, text) => sum + countIn(text, part), 0)

function listOf(cuts: readonly Cut[]): string {
  const markers = [...new Set(cuts.map(({ marker }) => marker))]
  const rest = markers.length > MOST_NAMED ? ` and ${markers.length - MOST_NAMED} more` : ''
  return markers.slice(0, MOST_NAMED).join(', ') + rest
}

export interface Restored {
  calls: ToolCall[]
  /** The cuts whose text went back into a file. */
  used: Cut[]
  /** Set if the calls must not run. It names markers, and quotes nothing else of the conversation. */
  reason?: string
}

export interface RestorerParts {
  cuts: readonly Cut[]
  markers: Markers
  /** As they were given. */
  messages: readonly Message[]
  /** Stores cuts that have gone back into a file. */
  keep(cuts: readonly Cut[]): Promise<void>
}

/** Puts cut text back into one turn's calls, and finds those that would leave a marker in a file or lose its text. */
export class Restorer {
  readonly keep: RestorerParts['keep']
  readonly #parts: RestorerParts

  constructor(parts: RestorerParts) {
    this.#parts = parts
    this.keep = parts.keep
  }

  restore(given: readonly ToolCall[]): Restored {
    const { cuts, markers } = this.#parts
    if (cuts.length === 0 && given.every((call) => markers.genuineIn(argumentText(call)).length === 0))
      return { calls: [...given], used: [] }
    const results = given.map((call) => restore(call, cuts))
    const fault = results.map((result) => this.#strayIn(result)).find(Boolean) ?? this.#lossIn(results)
    return {
      calls: results.map(({ call }) => call),
      used: results.flatMap(({ used }) => used),
      ...(fault && { reason: `${OPENING} ${fault}` }),
    }
  }

  /** What is wrong, if a marker or the remains of one would reach a file. */
  #strayIn({ written, others, obstacles }: Substituted<Cut>): string | undefined {
    const { cuts, markers } = this.#parts
    if (others.some((text) => markers.genuineIn(text).length > 0)) return ADVICE['not-content']
    const unmarked = [...others]
    for (const { text, file } of written) {
      const found = [...new Set(markers.genuineIn(text))]
      const stray = found.find((marker) => !cuts.some((cut) => cut.marker === marker && belongsIn(cut, file)))
      if (stray && !file) return ADVICE['not-content']
      if (stray && cuts.some((cut) => cut.marker === stray && cut.file))
        return `${stray} came from another file than the one that you write. Leave it out. If it is the same file, name it by the path that you read it by.`
      if (stray)
        return `${stray} cannot be traced to the file that you write. Leave it out. If it is from that file, first read the file again, alone and unfiltered.`
      unmarked.push(found.reduce((rest, marker) => rest.replaceAll(marker, '\n'), text))
    }
    if (obstacles.length > 0) return ADVICE[obstacles[0]]
    const mangled = cuts.filter(({ marker }) => unmarked.some((text) => text.toLowerCase().includes(idOf(marker))))
    if (mangled.length > 0) return `You changed a marker. Copy it exactly, brackets included: ${listOf(mangled)}.`
    const isInvented = cuts.length > 0 && unmarked.flatMap(lookAlikesIn).some((text) => !this.#isQuoted(text))
    return isInvented ? `You changed a marker, or made one up. Copy it exactly: ${listOf(cuts)}.` : undefined
  }

  /** A file or a user may have text of their own that looks like a marker. */
  #isQuoted(text: string): boolean {
    return this.#parts.messages.some((message) => message.role !== 'assistant' && contentText(message).includes(text))
  }

  /** What is wrong, if the calls together would take cut text out of its file. */
  #lossIn(results: readonly Substituted<Cut>[]): string | undefined {
    const written = results.flatMap((result) => result.written)
    const lastReads = new Map<string, number>()
    const isDropped = (cut: Cut, file: string): boolean => {
      const own = written.filter((each) => each.file !== undefined && isSameFile(each.file, file))
      const from = own.findLastIndex(({ overwrites }) => overwrites)
      const on = (side: Written['side']): Written[] => own.slice(Math.max(0, from)).filter((each) => each.side === side)
      const added = totalIn(
        on('new').map(({ result }) => result),
        cut.original,
      )
      const removed = totalIn(
        on('old').map(({ text }) => text),
        cut.marker,
      )
      if (added < removed) return true
      if (from < 0 || added - removed > (cut.earlier ?? 0)) return false
      if (!lastReads.has(file)) lastReads.set(file, this.#lastWholeRead(file, own[from].file))
      // A later look at the whole file says what it holds now, and the model cannot keep a marker that it no longer sees.
      return cut.message >= Math.max(0, lastReads.get(file) as number)
    }
    const lost = this.#parts.cuts.filter((cut) =>
      (cut.file ? [cut.file] : cut.candidates).some((file) => isDropped(cut, file)),
    )
    if (lost.length === 0) return undefined
    if (lost.some(({ file }) => !file))
      return `The file that you overwrite may hold the text of ${listOf(lost)}. First read that file again, alone and unfiltered and by the path that you write to, or make a smaller edit.`
    return `The call would delete the text of ${listOf(lost)} from its file. Keep each marker where it stood, or make an edit that leaves its line alone. If the file has changed since, or you mean another file, first read all of it, by the path that you write to.`
  }

  /** The index of the last result that shows all of the file, or -1. A path that only ends alike may be another's. */
  #lastWholeRead(...paths: (string | undefined)[]): number {
    const { messages } = this.#parts
    return messages.findLastIndex((message, index) => {
      if (!isToolResult(message)) return false
      const { isWhole, files } = readBehind(messages, index)
      return isWhole && paths.includes(files[0]) && !ABRIDGED.test(endsOf(contentText(message), 200, 200))
    })
  }
}
