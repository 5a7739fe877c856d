// The model never saw a real value, and a tool's result can make one of any text. So it must not change what a command does.

import { isDeepStrictEqual } from 'node:util'
import { parseScript } from '../repair/shell.js'

/** It means the same in a word, between any quotes, and as an operand. */
export const isInert = (text: string): boolean => /^[\w@%+=:,./][\w@%+=:,./-]*$/.test(text)

/** Whether a shell reads `after` as it reads `before`, but for the words that `fill` changes. */
export function readsAlike(before: string, after: string, fill: (word: string) => string): boolean {
  const shapeOf = (source: string, map: (word: string) => string): unknown => {
    const { pipelines, isPlain } = parseScript(source, '')
    const stages = pipelines.map((pipeline) =>
      [...pipeline.stages, ...pipeline.nested].map(({ program, words, args, outputs }) => ({
        program,
        outputs,
        words: words.map(map),
        isLiteral: args.map((arg) => arg !== undefined),
      })),
    )
    return { isPlain, stages }
  }
  return isDeepStrictEqual(shapeOf(before, fill), shapeOf(after, String))
}
