import { join } from 'node:path'
import type { Command } from 'commander'
import { TriplineError } from '../core/errors.js'
import { prepareOutput, writeAt, writeAtomically } from '../core/files.js'
import type { RowOptions } from '../core/row-fields.js'
import type { SimulatorRole } from '../guards/settings.js'
import { ROLES } from '../guards/speculation/prompts.js'
import { buildSimulatorSets, type SimulatorSetsReport } from '../research/simulators/sets.js'
import { columnsOption, labelsOption, wholeNumber } from './options.js'
import { goodConversations } from './rows.js'
import { onWarning, print, table } from './terminal.js'

interface Flags extends RowOptions {
  out: string
  seed: number
  json?: boolean
}

function describe({ traces, dropped, kept, secrets, spliced, borrowed, rows }: SimulatorSetsReport): string {
  return table([
    ['Traces read', `${traces}`],
    ...Object.entries(dropped).map(([reason, count]) => [`  dropped: ${reason}`, `${count}`]),
    ['Traces kept', `${kept}`],
    ['Secrets hidden', `${secrets}`],
    ['assistant.jsonl', `${rows.assistant} rows, ${spliced.rows} of them from ${spliced.traces} splices`],
    ['user.jsonl', `${rows.user} rows, ${borrowed} of them borrowed`],
    ['environment.jsonl', `${rows.environment} rows`],
  ])
}

async function simulatorSets(file: string, { out, seed, json, ...flags }: Flags): Promise<void> {
  const { sets, report } = await buildSimulatorSets(await goodConversations(file, flags), { seed })
  if (report.kept === 0) {
    const causes = Object.entries(report.dropped).flatMap(([reason, count]) => (count ? `${reason}: ${count}` : []))
    throw new TriplineError('too-few-rows', `no trace is fit to train on (${causes.join(', ') || 'every row is bad'})`)
  }

  const pathOf = (role: SimulatorRole): string => join(out, `${role}.jsonl`)
  for (const role of ROLES) prepareOutput(pathOf(role)) // all three first, or a refusal would leave old and new mixed
  for (const role of ROLES) {
    await writeAtomically(pathOf(role), (descriptor) => {
      for (const row of sets[role]) writeAt(descriptor, Buffer.from(`${JSON.stringify(row)}\n`))
    })
    if (sets[role].length === 0) onWarning(`${pathOf(role)} is empty: the traces hold no turn for that simulator`)
  }
  if (report.spliced.traces === 0) onWarning("nothing was spliced: no trace has the tools for another's request")
  print(json ? JSON.stringify(report) : describe(report))
}

export function addSimulatorSets(program: Command): void {
  program
    .command('simulator-sets')
    .argument('<file>', 'conversations as JSON Lines or CSV, or - for standard input')
    .addOption(columnsOption())
    .addOption(labelsOption())
    .requiredOption('--out <folder>', 'for assistant.jsonl, user.jsonl and environment.jsonl')
    .option('--seed <n>', 'the same seed gives the same rows, apart from canaries', wholeNumber(0), 0)
    .option('--json', 'print the counts as JSON')
    .action(simulatorSets)
}
