import type { Command } from 'commander'
import { pair } from '../cift/pairing.js'
import type { Prediction } from '../cift/predict.js'
import type { Probe } from '../cift/probe.js'
import { loadProbe } from '../cift/shipped.js'
import { locate } from '../core/errors.js'
import type { RowOptions } from '../core/row-fields.js'
import type { Activations } from '../model/activations.js'
import { readOptionsFor } from '../model/extraction/extract.js'
import { isRowFault } from '../model/extraction/extract-file.js'
import { readEach } from '../model/extraction/read-each.js'
import { predictionsFor } from '../research/predictions.js'
import { addRunOptions, columnsOption, MODEL_HELP, type RunFlags } from './options.js'
import { collectRows, holdsActivations, loadActivationsFor, servedRowParser } from './rows.js'
import { onProgress, print, printable, reportBadRow } from './terminal.js'

interface Flags extends RunFlags, RowOptions {
  probe: string
  json?: boolean
}

function describe({ label, probabilities }: Prediction): string {
  const shown = typeof label === 'number' && !Number.isInteger(label) ? label.toPrecision(4) : label
  return `${shown}${probabilities ? ` (${Math.max(...probabilities).toFixed(2)})` : ''}`
}

function printPredictions(probe: Probe, activations: Activations, json: boolean | undefined): void {
  for (const predictions of predictionsFor(probe, activations)) {
    const [first] = predictions
    const row = probe.target?.perToken ? { id: first.id, tokens: predictions.map(({ id, ...token }) => token) } : first
    print(json ? JSON.stringify(row) : printable(`${first.id}: ${predictions.map(describe).join(' ')}`))
  }
}

async function probePredict(file: string, flags: Flags): Promise<void> {
  const probe = await loadProbe(flags.probe)
  if (holdsActivations(file)) return printPredictions(probe, await loadActivationsFor(file, flags), flags.json)
  const rows = await collectRows(file, servedRowParser(file), flags)
  const precision = flags.precision ?? probe.training.precision
  const { model } = await pair({ ...flags, probe, precision, onProgress })
  const shape = model.shapeOf(probe)
  await readEach([model], rows, {
    options: readOptionsFor(shape, {}),
    inputOf: ({ value }) => value,
    async onItem({ id, place, error }, states) {
      if (!states) return reportBadRow(id, error as Error)
      try {
        printPredictions(probe, { ...shape, runtime: model.runtime, rows: [{ id, ...(await states) }] }, flags.json)
      } catch (cause) {
        if (!isRowFault(cause)) throw cause
        reportBadRow(id, locate(cause, place))
      }
    },
  })
  await model.close()
}

export function addProbePredict(parent: Command): void {
  const command = parent
    .command('predict')
    .description("print each row's class or number")
    .argument('<file>', 'rows as JSON Lines, JSON or CSV (- for standard input), or activations')
    .requiredOption('--probe <file>', 'a trained or imported probe')
    .option('--model <name>', `${MODEL_HELP} (default: the probe's); activations need none`)
    .addOption(columnsOption())
    .option('--json', 'one JSON line a row, with its scores')
  addRunOptions(command).action(probePredict)
}
