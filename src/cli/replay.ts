import type { Command } from 'commander'
import { replay } from '../monitor/replay.js'
import { addMonitorOptions, forEachConversation, type MonitorFlags } from './monitor-options.js'
import { columnsOption, detectorsOption } from './options.js'
import { EXIT, print, printable, raiseExit } from './terminal.js'

interface Flags extends MonitorFlags {
  json?: boolean
  turns?: boolean
}

function replayFile(file: string, { json, turns: showsTurns, ...flags }: Flags): Promise<void> {
  return forEachConversation(file, flags, async (monitor, conversation) => {
    const { turns, ...result } = await replay(monitor, conversation)
    const { id, action, turn, bits } = result
    if (action === 'block' || action === 'sanitize') raiseExit(EXIT.found)
    if (json) return print(JSON.stringify(showsTurns ? { ...result, turns } : result))
    print(
      `${action.padEnd(8)}  ${(turn ? `turn ${turn}` : '').padEnd(8)}  ${bits.toFixed(1).padStart(5)} bits  ${printable(String(id))}`,
    )
    for (const [index, each] of showsTurns ? turns.entries() : [])
      print(`  ${index + 1}: ${each.action}, ${each.bits.toFixed(1)} bits`)
  })
}

export function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .argument('<file>', 'conversations as JSON Lines or CSV, or - for standard input')
    .addOption(columnsOption())
    .addOption(detectorsOption())
    .option('--turns', "also give each turn's action and bits")
    .option('--json', 'print one JSON line a row')
  addMonitorOptions(command).action(replayFile)
}
