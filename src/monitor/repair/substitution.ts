import type { ToolCall } from '../../core/conversation.js'
import type { FileText, Obstacle } from './file-text.js'
import { isSameFile } from './paths.js'
import { visitCall } from './tool-writes.js'

/** The model sees `marker` where a file has `original`. */
export interface Substitution {
  marker: string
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

/** In one pass, so an original that holds a marker stays as it is. Of two that begin together, the longer is taken. */
function replaced(text: string, pairs: ReadonlyMap<string, string>): { result: string; seen: Set<string> } {
  const matches: { from: string; at: number }[] = []
  for (const from of pairs.keys()) {
    for (let at = text.indexOf(from); at >= 0; at = text.indexOf(from, at + from.length)) matches.push({ from, at })
  }
  const seen = new Set<string>()
  let [result, end] = ['', 0]
  for (const { from, at } of matches.sort((a, b) => a.at - b.at || b.from.length - a.from.length)) {
    if (at < end) continue
    result += text.slice(end, at) + pairs.get(from)
    end = at + from.length
    seen.add(from)
  }
  return { result: result + text.slice(end), seen }
}

function substitute<T extends Substitution>(
  given: ToolCall,
  substitutions: readonly T[],
  from: 'marker' | 'original',
  to: 'marker' | 'original',
): Substituted<T> {
  const used = new Set<T>()
  const found: Omit<Substituted<T>, 'call' | 'used'> = { written: [], others: [], obstacles: [] }
  const call = visitCall(given, {
    content(content) {
      const fitting = substitutions.filter((each) => belongsIn(each, content.file))
      const { result, seen } = replaced(content.text, new Map(fitting.map((each) => [each[from], each[to]])))
      for (const each of fitting) if (seen.has(each[from])) used.add(each)
      found.written.push({ ...content, result })
      return result
    },
    other: (text) => found.others.push(text),
    refuse: (obstacle) => found.obstacles.push(obstacle),
  })
  return { call, used: [...used], ...found }
}

/** On the way out: each marker becomes its original, where the call writes it to its own file. */
export const restore = <T extends Substitution>(call: ToolCall, substitutions: readonly T[]): Substituted<T> =>
  substitute(call, substitutions, 'marker', 'original')

/** The reverse, for a restored call that comes back in the history. */
export const conceal = <T extends Substitution>(call: ToolCall, substitutions: readonly T[]): Substituted<T> =>
  substitute(call, substitutions, 'original', 'marker')
