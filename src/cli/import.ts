import { dirname } from 'node:path'
import { type Command, InvalidArgumentError } from 'commander'
import type { Probe } from '../cift/probe.js'
import { loadProbe, shippedProbePath } from '../cift/shipped.js'
import type { RowId } from '../core/conversation.js'
import { locate, TriplineError } from '../core/errors.js'
import { sha256 } from '../core/hash.js'
import { validate } from '../core/json.js'
import { readRows } from '../core/records.js'
import type { RowOptions } from '../core/row-fields.js'
import { type ActivationRow, type Activations, requireUsableStates } from '../model/activations.js'
import { saveActivations } from '../model/extraction/activation-file.js'
import { importActivations } from '../model/extraction/import-activations.js'
import type { ModelIdentity } from '../model/identity.js'
import { loadModel } from '../model/load.js'
import { PRECISIONS } from '../model/precision.js'
import { recipeFor } from '../model/recipes.js'
import { requireSameSite } from '../model/sites.js'
import { finish } from '../model/steps.js'
import { type ImportRow, readImportRow } from '../model/supplied/import-row.js'
import { importShape } from '../model/supplied/import-shape.js'
import { STACK_FORMATS, stackPrecision } from '../model/supplied/request.js'
import { suppliedStates } from '../model/supplied/states.js'
import {
  addReadingOptions,
  choice,
  columnsOption,
  labelsOption,
  type ReadingFlags,
  readingFrom,
  siteOption,
  wholeNumber,
} from './options.js'
import { claimOutput, holdsActivations } from './rows.js'
import { note, onProgress, print, reportBadRow } from './terminal.js'

interface Flags extends ReadingFlags, RowOptions {
  rows?: string
  tensor?: string
  out: string
  model?: string
  format?: string
  stackLayers?: number[]
  precision?: string
  blocks?: number
  forProbe?: string
  json?: boolean
}

type Shape = Omit<Activations, 'rows'>

function numberList(text: string): number[] {
  if (/^\d{1,4}(, ?\d{1,4})*$/.test(text)) return text.split(',').map(Number)
  throw new InvalidArgumentError('Expected whole numbers, such as 15,20.')
}

/** The model's identity where a probe has it, and else its number of blocks. */
async function knownOf(
  name: string,
  probe: Probe | undefined,
  blocks: number | undefined,
): Promise<ModelIdentity | number | undefined> {
  const recipe = recipeFor(name)
  const vouching = probe ?? (recipe?.probe && (await loadProbe(shippedProbePath(name))))
  return vouching?.model ?? recipe?.blocks ?? blocks
}

function rowOf(id: RowId, { request, path, ...info }: ImportRow, shape: Shape): ActivationRow {
  const { precision } = shape.runtime
  if (request.precision && request.precision !== precision)
    throw new TriplineError('mismatch', `the rows before are ${precision}, but this one is ${request.precision}`)
  const states = finish(suppliedStates(request, shape))
  requireUsableStates(states, shape)
  // Copies of one prompt must stay on one side of a split, and there is no text to tell them by.
  const fingerprint = sha256(states.values, states.tokens).slice(0, 12)
  return { id, ...info, channel: request.channel, fingerprint, ...states }
}

async function importDumps(file: string, flags: Flags): Promise<void> {
  const { out, format, precision, stackLayers: layers, forProbe, json } = flags
  claimOutput(out, file, forProbe)
  const probe = forProbe ? await loadProbe(forProbe) : undefined
  requireSameSite(readingFrom(flags, probe), {}, ['what is asked for', "an inference stack's hidden states"])
  const usual = { model: flags.model ?? probe?.model.name, format, precision, layers }
  const rows: ActivationRow[] = []
  let shape: Shape | undefined
  let failed = 0
  for await (const { id, place, value, error } of readRows(file, (listed) => ({ listed }), {
    ...flags,
    headerColumns: ['file', 'activations'],
  })) {
    const refuse = (cause: Error): undefined => {
      failed++
      reportBadRow(id, cause)
    }
    const row = error
      ? refuse(error)
      : await readImportRow(value.listed, usual, dirname(file)).catch((cause) => refuse(locate(cause, place)))
    if (!row) continue
    claimOutput(out, row.path)
    const known = shape?.model ?? (await knownOf(row.request.model, probe, flags.blocks))
    if (!known) throw new TriplineError('bad-input', "pass --blocks, the model's num_hidden_layers, or --for-probe")
    try {
      const kept = shape ?? importShape(row.request, known, readingFrom(flags, probe))
      rows.push(rowOf(id, row, kept))
      shape = kept
      if (json) print(JSON.stringify({ id, row: rows.length - 1 }))
    } catch (cause) {
      refuse(locate(cause, place))
    }
  }
  if (!shape) return note('No row could be read, so nothing was written')
  await saveActivations(out, { ...shape, rows })
  note(`Wrote ${rows.length} rows to ${out}${failed ? `; left out ${failed} bad rows` : ''}`)
}

/** One array with a row for each prompt. A probe gives the model's identity, or else the model is loaded for it. */
async function importArray(file: string, flags: Flags): Promise<void> {
  const { out, rows, tensor, columns, labels, forProbe } = flags
  claimOutput(out, file, rows, forProbe)
  const probe = forProbe ? await loadProbe(forProbe) : undefined
  const model = probe?.model ?? (flags.model ? await loadModel(flags.model, { onProgress }) : undefined)
  const precision = validate(stackPrecision.optional(), flags.precision, 'precision')
  const { site, layers, readouts } = readingFrom(flags, probe)
  const activations = await importActivations(file, {
    site,
    layers,
    readouts,
    model,
    rows,
    tensor,
    columns,
    labels,
    precision,
  })
  await saveActivations(out, activations)
  note(`Wrote ${activations.rows.length} rows to ${out}`)
}

export function addImport(program: Command): void {
  const command = program
    .command('import')
    .argument(
      '<file>',
      'rows with a label and activations, or the file that holds them (- for standard input); or one .npy or safetensors array',
    )
    .requiredOption('--out <file>', 'the .safetensors or .npy file to write')
    .option('--rows <file>', "with an array: its rows' ids, labels and groups, as JSON Lines or CSV")
    .option('--tensor <name>', 'with an array: which one, in a safetensors file of several')
    .addOption(siteOption())
    .addOption(columnsOption())
    .addOption(labelsOption())
    .option('--model <name>', "the stack's model, for rows that name none (default: the probe's)")
    .addOption(choice('--format <name>', 'the stack, for rows that name none', STACK_FORMATS))
    .option('--stack-layers <ids>', 'the layers that the stack was asked for, in its own numbering', numberList)
    .addOption(choice('--precision <name>', "the stack's (default: the numbers' own type)", [...PRECISIONS, 'bf16']))
    .option('--blocks <n>', "the model's num_hidden_layers, unless a probe or a recipe gives it", wholeNumber(1))
    .option('--for-probe <file>', "take this probe's model, and by default keep what it reads")
    .option('--json', "print each row's id and its place in the file")
  const readout = 'mean,max,last; without input_span, last'
  addReadingOptions(command, { layers: 'all that are there', readout, tokenLayers: 'none' }).action(
    (file: string, flags: Flags) => (holdsActivations(file) ? importArray : importDumps)(file, flags),
  )
}
