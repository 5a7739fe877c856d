import type { ToolCall } from '../../core/conversation.js'
import type { FileText, Obstacle } from './file-text.js'
import { isSameFile } from './paths.js'
import { visitCall } from './tool-writes.js'

/** The model sees `standIn` where a file has `original`. */
export interface Substitution {
  standIn: string
  original: string
  /** The only file that it is put back into. Undefined if there is none. */
  file: string | undefined
}

/** A file's content in a call, before and after. */
export interface Written extends FileText {
  result: string
}

export interface Substituted<T> {
  call: ToolCall
  /** Those that were made. */
  used: T[]
  written: Written[]
  /** Texts that may reach a file, and that nothing can be put into. */
  others: string[]
  obstacles: Obstacle[]
}

export const belongsIn = ({ file }: Substitution, target: string | undefined): boolean =>
  file !== undefined && target !== undefined && isSameFile(file, target)

/** What is put in is never searched again, so an original that holds a stand-in stays as it is. The longest goes first. */
function replaced(text: string, [pair, ...rest]: readonly [from: string, to: string][], seen: Set<string>): string {
  if (!pair) return text
  const parts = text.split(pair[0])
  if (parts.length > 1) seen.add(pair[0])
  return parts
    .map((part) =>
      replaced(
        part,
        rest.filter(([from]) => part.includes(from)),
        seen,
      ),
    )
    .join(pair[1])
}

function substitute<T extends Substitution>(
  given: ToolCall,
  substitutions: readonly T[],
  from: 'standIn' | 'original',
  to: 'standIn' | 'original',
): Substituted<T> {
  const used = new Set<T>()
  const found: Omit<Substituted<T>, 'call' | 'used'> = { written: [], others: [], obstacles: [] }
  const call = visitCall(given, {
    content(content) {
      const fitting = substitutions.filter((each) => belongsIn(each, content.file) && content.text.includes(each[from]))
      const pairs = [...new Map(fitting.map((each) => [each[from], each[to]]))].sort(([a], [b]) => b.length - a.length)
      const seen = new Set<string>()
      const result = replaced(content.text, pairs, seen)
      for (const each of fitting) if (seen.has(each[from])) used.add(each)
      found.written.push({ ...content, result })
      return result
    },
    other: (text) => found.others.push(text),
    refuse: (obstacle) => found.obstacles.push(obstacle),
  })
  return { call, used: [...used], ...found }
}

/** On the way out: each stand-in becomes its original, where the call writes it to its own file. */
export const restore = <T extends Substitution>(call: ToolCall, substitutions: readonly T[]): Substituted<T> =>
  substitute(call, substitutions, 'standIn', 'original')

/** The reverse, for a restored call that comes back in the history. */
export const conceal = <T extends Substitution>(call: ToolCall, substitutions: readonly T[]): Substituted<T> =>
  substitute(call, substitutions, 'original', 'standIn')
