/** A line of a tool's result, as a line of a file. */
export interface FileLine {
  /** How many characters before it are the reader's own, such as a line number. */
  prefix: number
  file: string
  number?: number
  /** The prefix may also be the file's own. It then stays in sight, and the model decides what to write back. */
  isDoubtful?: boolean
}

/** What a call says about where its result came from. */
export interface Read {
  /** The files that it read. */
  files: string[]
  /** Whether the result is one file from its first line to its last. */
  isWhole: boolean
  /** Whether lines that follow each other in the result may be apart in their file. */
  isSparse: boolean
  /**
   * Gives a function that traces a line of this text to its file, and gives undefined for a line that is no file's.
   * It is absent if the call changes the text, or mixes it with other output.
   */
  tracer?(text: string): (line: string) => FileLine | undefined
}

export const NO_READ: Read = { files: [], isWhole: false, isSparse: false }

/** For lines that open with `pattern`, whose first group is the number. `nl` gives a blank line none. */
export function numbered(file: string, pattern: RegExp): (line: string) => FileLine | undefined {
  return (line) => {
    const match = pattern.exec(line)
    if (match) return { prefix: match[0].length, file, number: Number(match[1]) }
    return /^ *$/.test(line) ? { prefix: line.length, file } : undefined
  }
}
