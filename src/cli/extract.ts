import { type Command, InvalidArgumentError } from 'commander'
import { PROBE_KINDS, type ProbeKind } from '../cift/probe.js'
import { loadProbe } from '../cift/shipped.js'
import { READINGS } from '../cift/train.js'
import { parseInputRow, type RowOptions } from '../core/row-fields.js'
import { CONCEPT_READING, hasOwnLabels } from '../model/extraction/extract.js'
import { type ExtractFileOptions, extractToFile, type Shard } from '../model/extraction/extract-file.js'
import { loadModel } from '../model/load.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { requireSameSite } from '../model/sites.js'
import {
  addReadingOptions,
  addRunOptions,
  choice,
  columnsOption,
  labelsOption,
  MODEL_HELP,
  type ReadingFlags,
  type RunFlags,
  readingFrom,
  siteOption,
} from './options.js'
import { claimOutput, collectRows } from './rows.js'
import { note, onProgress, print, reportBadRow } from './terminal.js'

interface Flags extends RunFlags, ReadingFlags, RowOptions {
  bfloat16?: boolean
  out: string
  forProbe?: string
  forKind?: ProbeKind
  shard?: Shard
  json?: boolean
}

function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? []
  if (count > 0 && index <= count) return { index, count }
  throw new InvalidArgumentError('Expected i/n, with i from 0 to n-1 or from 1 to n.')
}

async function extract(file: string, flags: Flags): Promise<void> {
  const { out, shard, json, bfloat16 } = flags
  claimOutput(out, file, flags.forProbe)
  const probe = flags.forProbe ? await loadProbe(flags.forProbe) : undefined
  if (probe && flags.site) requireSameSite(probe, flags, [String(flags.forProbe), '--site'])
  const rows = await collectRows(file, parseInputRow, flags)
  const isConcept = flags.forKind === 'linear' && hasOwnLabels(rows.flatMap(({ value }) => value ?? []))
  const usual = isConcept ? CONCEPT_READING : READINGS[flags.forKind ?? 'paper']
  const reading = readingFrom(flags, probe ?? usual)
  const model = await loadModel(flags.model, { ...flags, onProgress })
  let stored = 0
  const onRow: ExtractFileOptions['onRow'] = ({ id, error }) => {
    if (error) reportBadRow(id, error)
    else if (json) print(JSON.stringify({ id, row: stored++ }))
  }
  const { written, resumed, failed } = await extractToFile(model, rows, {
    ...reading,
    out,
    shard,
    bfloat16,
    onProgress,
    onRow,
  })
  await model.close()
  if (failed && !written) note('No row could be read, so nothing was written')
  else
    note(
      `Wrote ${written} rows to ${out}${resumed ? `, ${resumed} of them from an earlier run` : ''}${failed ? `; left out ${failed} bad rows` : ''}`,
    )
}

export function addExtract(program: Command): void {
  const command = program
    .command('extract')
    .argument(
      '<file>',
      'JSON Lines, JSON or CSV with messages, a prompt, bare text or input_ids, or - for standard input',
    )
    .requiredOption('--out <file>', 'the .safetensors or .npy file to write')
    .addOption(columnsOption())
    .addOption(labelsOption())
    .addOption(siteOption())
    .option('--model <name>', `${MODEL_HELP} (default: ${DEFAULT_MODEL})`)
  addReadingOptions(command, { layers: 'last-quarter', readout: 'paper', tokenLayers: 'none' })
    .addOption(
      choice('--for-kind <name>', 'by default read what a new probe of this kind trains on', PROBE_KINDS).conflicts(
        'forProbe',
      ),
    )
    .option('--for-probe <file>', 'by default read what this probe reads')
    .option('--shard <i/n>', 'do every nth row only; join the results with `tripline merge`', parseShard)
    .option('--bfloat16', 'store single tokens in half the space, which PyTorch reads and NumPy does not')
    .option('--json', "print each row's id and its place in the file")
  addRunOptions(command).action(extract)
}
