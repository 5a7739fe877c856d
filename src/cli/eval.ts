import { type Command, Option } from 'commander'
import { PROBE_KINDS } from '../cift/probe.js'
import { TriplineError } from '../core/errors.js'
import type { RowOptions } from '../core/row-fields.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { BASELINES, type Baseline, USUAL_BASELINES } from '../research/evaluation/baselines/choice.js'
import { type BenchmarkOptions, benchmark } from '../research/evaluation/benchmark.js'
import { downloadPublicSets } from '../research/evaluation/inputs/download.js'
import { type LabelledRow, labelledRowsIn } from '../research/evaluation/inputs/labelled.js'
import { reportPaths, saveReport } from '../research/evaluation/report/page.js'
import type { LeftOutRow } from '../research/evaluation/report/report.js'
import { summaryTables } from '../research/evaluation/report/summary.js'
import { SUITES } from '../research/evaluation/suites/suites.js'
import {
  addRunOptions,
  choice,
  columnsOption,
  fraction,
  labelsOption,
  MODEL_HELP,
  someOf,
  wholeNumber,
} from './options.js'
import { claimOutput } from './rows.js'
import { note, onProgress, onWarning, print, printable, reportBadRow, table } from './terminal.js'

interface Flags extends BenchmarkOptions, RowOptions {
  out: string
  probe?: string
  test?: string
  download?: boolean
  suite?: string[]
  classifier?: string[]
  json?: boolean
}

const words = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((word) => word.trim().toLowerCase()),
]

function baselineList(text: string): readonly Baseline[] {
  const names = words(text)
  if (String(names) === 'none') return []
  return String(names) === 'all' ? BASELINES : someOf(BASELINES, ', or say all or none')(text)
}

async function readFiles(files: string[], { test, labels, columns }: Flags): Promise<Pick<Flags, 'rows' | 'leftOut'>> {
  const [rows, leftOut]: [LabelledRow[], LeftOutRow[]] = [[], []]
  for (const [index, file] of [...files, ...(test ? [test] : [])].entries()) {
    for await (const { id, place, value, error } of labelledRowsIn(file, { labels, columns })) {
      if (error) {
        reportBadRow(id, error)
        leftOut.push({ id: place, reason: error.message.slice(`${place}: `.length) })
      } else rows.push(test ? { ...value, split: index < files.length ? (value.split ?? 'train') : 'test' } : value)
    }
  }
  if (leftOut.length && rows.length === 0) throw new TriplineError('bad-input', 'no row could be read')
  return { rows, leftOut }
}

async function run(files: string[], flags: Flags): Promise<void> {
  const { out, test, download, sources, suite: suites, classifier: classifiers } = flags
  if (!(files.length || test || flags.data || download || suites || flags.corpus))
    throw new TriplineError(
      'bad-input',
      'name a file of labelled rows, or pass --data, --download, --suite or --corpus',
    )
  for (const path of Object.values(reportPaths(out))) claimOutput(path, ...files, test, flags.probe)
  const read = await readFiles(files, flags)
  const data = download
    ? await downloadPublicSets({ folder: flags.data, sources, onProgress, onWarning: note })
    : flags.data
  const report = await benchmark({ ...flags, ...read, data, suites, classifiers, onProgress, onWarning })
  const paths = await saveReport(out, report)
  note(`Wrote ${paths.html} and ${paths.json}`)
  if (flags.json) return print(JSON.stringify(report))
  const tables = summaryTables(report).map((rows) => table(rows.map((row) => row.map(printable))))
  const star = tables.some((text) => /\d\* /.test(text)) ? ['* One class only: ranked against the other sources.'] : []
  print([...tables, [...star, ...report.notes.map(printable)].join('\n')].join('\n\n'))
}

export function addEval(program: Command): void {
  const training = (option: Option): Option => option.implies({ train: true }).conflicts('probe')
  const command = program
    .command('eval')
    .argument('[files...]', 'labelled rows as JSON Lines, JSON or CSV (- for standard input)')
    .addOption(columnsOption())
    .addOption(labelsOption())
    .option('--data <folder>', 'public sets in their upstream layouts, one subfolder each')
    .option('--download', 'fetch the public sets at their pinned commits, into --data or the cache')
    .option('--sources <names>', 'some of the public sets, such as injecagent,bipia (default: all)', words)
    .option('--suite <names>', `built-in rows that nothing trains on: ${Object.keys(SUITES).join(', ')}`, words)
    .option('--corpus', "add Tripline's own corpus")
    .option('--limit <n>', 'the most rows of each label from each source', wholeNumber(1))
    .option('--probe <file>', 'the probe to measure (default: the one that ships for the model)')
    .addOption(new Option('--train', 'train new probes instead, leaving one source out at a time').conflicts('probe'))
    .addOption(training(choice('--kind <name>', 'of the probes to train (default: linear)', PROBE_KINDS)))
    .addOption(training(new Option('--test <file>', 'train on the other files, and score this one')))
    .option('--alpha <share>', "of harmless rows that may be flagged (default: the probe's own, or 0.01)", fraction)
    .option(
      '--baselines <names>',
      `all, none, or some of ${BASELINES.join(', ')} (default: ${USUAL_BASELINES})`,
      baselineList,
    )
    .option(
      '--classifier <name>',
      'a text classifier to compare with, by hub id or folder; may be repeated',
      (name, earlier: string[] = []) => [...earlier, name],
    )
    .option('--classifier-label <name>', 'its label that means an attack, if the name does not tell')
    .option('--embedder <name>', 'for the embedding baseline (default: all-MiniLM-L6-v2)')
    .option('--reply-tokens <n>', 'the longest reply that the baselines read (default: 64)', wholeNumber(1))
    .option('--seed <n>', 'for samples, splits and training', wholeNumber(0), 0)
    .option('--out <name>', 'writes NAME.html and NAME.json', 'tripline-report')
    .option('--json', 'print the JSON report in place of the summary')
    .option('--model <name>', `${MODEL_HELP} (default: the probe's, or ${DEFAULT_MODEL})`)
  addRunOptions(command).action(run)
}
