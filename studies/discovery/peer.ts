import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, relative, sep } from 'node:path'
import { groupBy, range } from '../../src/core/collections.js'
import type { Span } from '../../src/core/span.js'
import { discoverSecrets } from '../../src/index.js'
import { markdownTable, percent } from '../../src/research/format.js'
import { type GeneratedFile, generateFiles } from './generate.js'
import type { Part, RealFile } from './real-files.js'

/** Gitleaks' default rules with its decoding on: the spans in each file, and its processor time. */
function runGitleaks(program: string, files: readonly RealFile[]): { spans: Span[][]; seconds: number } {
  const folder = mkdtempSync(join(tmpdir(), 'tripline-discovery-'))
  const [texts, report] = [join(folder, 'texts'), join(folder, 'report.json')]
  try {
    mkdirSync(texts)
    for (const [index, { path, text }] of files.entries()) {
      mkdirSync(join(texts, String(index)))
      writeFileSync(join(texts, String(index), basename(path)), text)
    }
    const flags = [
      'dir',
      texts,
      '--max-decode-depth',
      '2',
      '--exit-code',
      '0',
      '-l',
      'error',
      '--no-banner',
      '-r',
      report,
    ]
    // The shell's `times` ends with its children's user and system time.
    const times = execFileSync('sh', ['-c', '"$@" && times', 'sh', program, ...flags], { encoding: 'utf8' })
    const seconds = [...times.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2).reduce((sum, [, m, s]) => sum + 60 * +m + +s, 0)
    const spans = files.map((): Span[] => [])
    for (const { File, StartLine, EndLine, Secret } of JSON.parse(readFileSync(report, 'utf8'))) {
      const index = Number(relative(texts, File).split(sep)[0])
      const lines = files[index].text.split('\n')
      const [start, end] = [StartLine - 1, EndLine].map((count) => lines.slice(0, count).join('\n').length)
      // A decoded secret is not in the text, and is credited with its whole lines.
      const at = files[index].text.slice(start, end).indexOf(Secret)
      spans[index].push(at < 0 ? { start, end } : { start: start + at, end: start + at + Secret.length })
    }
    return { spans, seconds }
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end

/** A secret is found if any span touches it, and a span is false if it touches no secret. */
function scored(files: readonly GeneratedFile[], spans: readonly Span[][]) {
  const secrets = files.flatMap((file, index) =>
    file.secrets.map((secret) => ({ ...secret, file, isFound: spans[index].some((span) => overlap(span, secret)) })),
  )
  const alarms = files.flatMap((file, index) =>
    spans[index]
      .filter((span) => !file.secrets.some((secret) => overlap(span, secret)))
      .map((span) => ({ ...span, file })),
  )
  return { secrets, alarms }
}

export async function peerSection(gitleaks: string, part: Part, seed: string): Promise<string> {
  const files = generateFiles(part, seed)
  const tools = {
    Tripline: scored(
      files,
      files.map(({ path, text }) => discoverSecrets(text, undefined, { path })),
    ),
    'Tripline, with no path': scored(
      files,
      files.map(({ text }) => discoverSecrets(text)),
    ),
    gitleaks: scored(files, runGitleaks(gitleaks, files).spans),
  }
  const { secrets, alarms } = tools.Tripline
  for (const { file, start, end } of part === 'development'
    ? [...secrets.filter(({ isFound }) => !isFound), ...alarms]
    : []) {
    console.error(file.path, JSON.stringify(file.text.slice(Math.max(0, start - 24), end)))
  }
  const kinds = [...new Set(secrets.map(({ kind }) => kind))].sort()
  const rows = Object.entries(tools).map(([tool, { secrets, alarms }]) => {
    const recall = (some: typeof secrets = []): string =>
      percent(some.filter(({ isFound }) => isFound).length / some.length)
    const found = secrets.filter(({ isFound }) => isFound).length
    const byKind = groupBy(secrets, ({ kind }) => kind)
    return [
      tool,
      percent(found / (found + alarms.length)),
      recall(secrets),
      ...kinds.map((kind) => recall(byKind.get(kind))),
    ]
  })
  return `${files.length} generated files with ${secrets.length} secrets.\n\n${markdownTable(['Tool', 'Precision', 'Recall', ...kinds], rows)}\n`
}

/** Processor time in alternating rounds. Gitleaks' time to start, on an empty folder, is taken off. */
export async function speedSection(gitleaks: string, files: readonly RealFile[]): Promise<string> {
  const rounds = range(0, 3).map(() => {
    const before = process.cpuUsage()
    for (const { path, text } of files) discoverSecrets(text, undefined, { path })
    const { user, system } = process.cpuUsage(before)
    return [(user + system) / 1e6, runGitleaks(gitleaks, files).seconds - runGitleaks(gitleaks, []).seconds]
  })
  const [ours, theirs] = [0, 1].map((tool) =>
    rounds
      .map((round) => round[tool])
      .sort((a, b) => a - b)[1]
      .toFixed(2),
  )
  const megabytes = files.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0) / 1e6
  return `Processor seconds for ${megabytes.toFixed(1)} MB, median of 3: Tripline ${ours}, gitleaks ${theirs}.\n`
}
