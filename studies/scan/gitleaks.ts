import { execFile } from 'node:child_process'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'
import { z } from 'zod'
import { messageOf, TriplineError } from '../../src/core/errors.js'
import { readJsonAs } from '../../src/research/read-files.js'
import type { LeakRow } from './leaks.js'

/** Deeper than any leak is nested. */
const DECODE_DEPTH = 8

const findingSchema = z.object({
  File: z.string(),
  StartLine: z.number(),
  StartColumn: z.number(),
  EndLine: z.number(),
  EndColumn: z.number(),
})

type Spanned = Pick<LeakRow, 'text' | 'start' | 'end'>
type Place = [line: number, column: number]

/** As gitleaks counts: lines from 1, and columns in bytes. */
function placeOf(text: string, offset: number): Place {
  const lines = text.slice(0, offset).split('\n')
  return [lines.length, Buffer.byteLength(lines[lines.length - 1]) + 1]
}

const isAfter = (a: Place, b: Place): boolean => a[0] > b[0] || (a[0] === b[0] && a[1] > b[1])

function overlaps(finding: z.infer<typeof findingSchema>, { text, start, end }: Spanned): boolean {
  return (
    !isAfter([finding.StartLine, finding.StartColumn], placeOf(text, end)) &&
    !isAfter(placeOf(text, start), [finding.EndLine, finding.EndColumn])
  )
}

/** For each row, whether any of gitleaks' default rules matched at the leak. It is not told the secrets. */
export async function runGitleaks(program: string, rows: readonly Spanned[]): Promise<boolean[]> {
  const folder = await mkdtemp(join(tmpdir(), 'tripline-gitleaks-'))
  const [texts, report] = [join(folder, 'texts'), join(folder, 'report.json')]
  try {
    await mkdir(texts)
    for (const [i, { text }] of rows.entries()) await writeFile(join(texts, `${i}.txt`), `${text}\n`)
    const flags = ['--max-decode-depth', String(DECODE_DEPTH), '--exit-code', '0', '--redact', '--no-banner']
    await promisify(execFile)(program, ['dir', texts, ...flags, '--report-path', report]).catch((error) => {
      throw new TriplineError('runtime', `cannot run gitleaks: ${messageOf(error)}`)
    })
    const found = rows.map(() => false)
    for (const finding of await readJsonAs(z.array(findingSchema), report)) {
      const index = Number(basename(finding.File, '.txt'))
      found[index] ||= overlaps(finding, rows[index])
    }
    return found
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
