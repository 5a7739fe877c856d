import type { Command } from 'commander'
import { diagnose } from '../model/diagnose.js'
import { DEVICES, type Device } from '../model/precision.js'
import { choice } from './options.js'
import { EXIT, print, printable, raiseExit, table } from './terminal.js'

async function run({ device, json }: { device: Device; json?: boolean }): Promise<void> {
  const findings = await diagnose()
  const isUsable = (wanted: string): boolean => findings.some(({ name, isUsable }) => name === wanted && isUsable)
  const auto = isUsable('cuda') ? 'cuda' : 'cpu'
  if (![device === 'auto' ? auto : device, 'exports'].every(isUsable)) raiseExit(EXIT.failed)
  if (json) return print(JSON.stringify({ auto, findings }))
  const rows = findings.flatMap(({ name, isUsable, detail, advice }) => [
    [name, isUsable ? 'ok' : 'no', printable(detail)],
    ...(advice ? [['', '', advice]] : []),
  ])
  print(`${table(rows)}\n\nWith --device auto, models run on ${auto}.`)
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .addOption(choice('--device <name>', 'exit with 2 unless this one works', DEVICES).default('auto'))
    .option('--json', 'print the result as JSON')
    .action(run)
}
