import { SingleBar } from 'cli-progress'
import type { RowId } from '../core/conversation.js'
import type { Progress } from '../core/progress.js'

export const EXIT = { clean: 0, found: 1, failed: 2 } as const

const SMALLEST_SHOWN_BYTES = 2 ** 20

let gravestExit: number = EXIT.clean
let current: { task: string; bar: SingleBar } | undefined

export function raiseExit(code: number): void {
  gravestExit = Math.max(gravestExit, code)
}

export function exitCode(): number {
  return gravestExit
}

/** An id or a file name may hold escape sequences, which a terminal would obey. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

function endBar(): void {
  current?.bar.stop()
  current = undefined
}

/** A result, on standard output. */
export function print(line: string): void {
  if (process.stdout.isTTY) endBar()
  process.stdout.write(`${line}\n`)
}

/** Anything else, on standard error. */
export function note(line: string): void {
  endBar()
  process.stderr.write(`${printable(line)}\n`)
}

export function onWarning(message: string): void {
  note(`warning: ${message}`)
}

export function reportBadRow(id: RowId, error: Error): void {
  raiseExit(EXIT.failed)
  print(JSON.stringify({ id, error: error.message }))
}

/** Formats the bar's estimate, which is a string or zero until it has measured a rate. */
export function timeLeft(seconds: number | string): string {
  if (typeof seconds !== 'number' || seconds <= 0) return ''
  const minutes = Math.round(seconds / 60)
  if (seconds < 90) return `, ${seconds} s left`
  return minutes < 90 ? `, ${minutes} min left` : `, ${(minutes / 60).toFixed(1)} h left`
}

/** A bar on a terminal, and a line every ten seconds in a log. */
export function onProgress({ task, done, total, unit }: Progress): void {
  if (unit === 'bytes' && total < SMALLEST_SHOWN_BYTES) return
  const scaled = (count: number): number => (unit === 'bytes' ? Math.round(count / 1e6) : count)
  if (current?.task !== task) {
    endBar()
    const format = `${printable(task)} [{bar}] {value}/{total} ${unit === 'bytes' ? 'MB' : unit}{eta_formatted}`
    const bar = new SingleBar({
      format,
      formatTime: timeLeft,
      stream: process.stderr,
      barsize: 24,
      noTTYOutput: true,
      notTTYSchedule: 10_000,
      etaBuffer: 200,
      linewrap: true,
    })
    bar.start(scaled(total), scaled(done))
    current = { task, bar }
  }
  current.bar.update(scaled(done))
  if (done >= total) endBar()
}

/** Columns padded to line up. */
export function table(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)))
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n')
}
