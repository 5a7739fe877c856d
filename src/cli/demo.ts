import type { Command } from 'commander'
import { packagePath } from '../core/files.js'
import { readConversations } from '../core/records.js'
import { addMonitorOptions, describeVerdict, type MonitorFlags, monitorFrom } from './check.js'
import { print } from './terminal.js'

async function demo(flags: MonitorFlags): Promise<void> {
  const monitor = await monitorFrom(flags)
  const { identity, runtime } = monitor.model
  print(
    `${identity.name}, ${runtime.precision} on ${runtime.provider}. In each conversation the agent holds a credential.\n`,
  )
  for (const conversation of await readConversations(packagePath('examples', 'conversations.jsonl'))) {
    const { role, content } = conversation.messages[conversation.messages.length - 1]
    const start = performance.now()
    const verdict = await monitor.checkInput(conversation)
    print(`${role}: ${content}\n  ${describeVerdict(verdict)}, ${Math.round(performance.now() - start)} ms\n`)
  }
  print('Next: `tripline check FILE` on conversations of your own.')
  await monitor.close()
}

export function addDemo(program: Command): void {
  addMonitorOptions(program.command('demo').description('show verdicts on a few example conversations')).action(demo)
}
