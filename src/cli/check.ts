import { randomUUID } from 'node:crypto'
import type { Command } from 'commander'
import { addMonitorOptions, describeVerdict, forEachConversation, type MonitorFlags } from './monitor-options.js'
import { columnsOption } from './options.js'
import { EXIT, print, printable, raiseExit } from './terminal.js'

function check(file: string, { json, ...flags }: MonitorFlags & { json?: boolean }): Promise<void> {
  return forEachConversation(file, { ...flags, withoutGuards: true }, async (monitor, conversation) => {
    // A fresh id keeps rows with the same opening apart. Messages with planted canaries are not printed.
    const { messages, ...verdict } = await monitor.checkInput({ ...conversation, conversation: randomUUID() })
    if (verdict.action === 'block' || verdict.action === 'sanitize') raiseExit(EXIT.found)
    print(json ? JSON.stringify(verdict) : `${describeVerdict(verdict)}  ${printable(String(verdict.id))}`)
  })
}

export function addCheck(program: Command): void {
  const command = program
    .command('check')
    .argument('<file>', 'conversations as JSON Lines or CSV, or - for standard input')
    .addOption(columnsOption())
    .option('--json', 'print one JSON verdict a row')
  addMonitorOptions(command).action(check)
}
