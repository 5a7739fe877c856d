import { type Command, InvalidArgumentError } from 'commander'
import { PROBE_KINDS, type ProbeKind } from '../cift/probe.js'
import { loadProbe } from '../cift/shipped.js'
import { READINGS } from '../cift/train.js'
import { parseInput } from '../core/input-schema.js'
import { type ExtractFileOptions, extractToFile, type Shard } from '../model/extraction/extract-file.js'
import { loadModel } from '../model/load.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import {
  addReadingOptions,
  addRunOptions,
  choice,
  MODEL_HELP,
  type ReadingFlags,
  type RunFlags,
  readingFrom,
} from './options.js'
import { claimOutput, collectRows } from './rows.js'
import { note, onProgress, print, reportBadRow } from './terminal.js'

interface Flags extends RunFlags, ReadingFlags {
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
  const { out, shard, json } = flags
  claimOutput(out, file, flags.forProbe)
  const reading = readingFrom(
    flags,
    flags.forProbe ? await loadProbe(flags.forProbe) : READINGS[flags.forKind ?? 'paper'],
  )
  const rows = await collectRows(file, parseInput)
  const model = await loadModel(flags.model, { ...flags, onProgress })
  let stored = 0
  const onRow: ExtractFileOptions['onRow'] = ({ id, error }) => {
    if (error) reportBadRow(id, error)
    else if (json) print(JSON.stringify({ id, row: stored++ }))
  }
  const { written, resumed, failed } = await extractToFile(model, rows, { ...reading, out, shard, onProgress, onRow })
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
    .argument('<file>', 'rows with messages, text or input_ids, or - for standard input')
    .requiredOption('--out <file>', 'the .safetensors file to write')
    .option('--model <name>', `${MODEL_HELP} (default: ${DEFAULT_MODEL})`)
  addReadingOptions(command, { layers: 'last-quarter', readout: 'paper', tokenLayers: 'none' })
    .addOption(
      choice('--for-kind <name>', 'by default read what a new probe of this kind trains on', PROBE_KINDS).conflicts(
        'forProbe',
      ),
    )
    .option('--for-probe <file>', 'by default read what this probe reads')
    .option('--shard <i/n>', 'do every nth row only; join the results with `tripline merge`', parseShard)
    .option('--json', "print each row's id and its place in the file")
  addRunOptions(command).action(extract)
}
