import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import { messageOf } from '../core/errors.js'
import { packagePath } from '../core/files.js'
import { takeOverSignals } from '../core/signals.js'
import { startWorkerEarly } from '../model/runtime/worker-process.js'
import { COMMANDS } from './commands.js'
import { EXIT, exitCode, note } from './terminal.js'

/** Makes a crash exit with 2. Node's own code for it is 1, which here would mean "blocked". */
function exitProperlyOnTrouble(): void {
  process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') note(`tripline: ${messageOf(error)}`)
    process.exit(EXIT.failed)
  })
}

/** Only the command that is named gets its options and action. The others are there for the help. */
async function addCommands(program: Command, named: string | undefined): Promise<void> {
  if (named === 'check') startWorkerEarly()
  for (const [name, [description, load]] of Object.entries(COMMANDS)) {
    if (name === named) (await load())(program)
    else program.command(name)
    program.commands.at(-1)?.description(description)
  }
}

export async function main(argv: string[]): Promise<number> {
  exitProperlyOnTrouble()
  takeOverSignals()
  const program = new Command('tripline')
    .description('Catches attempts on the credentials that an LLM agent holds, before it decodes a token.')
    .version(createRequire(import.meta.url)(packagePath('package.json')).version)
    .addHelpText(
      'after',
      '\nExit codes: 0 nothing worse than warn, 1 something was sanitized, blocked or found,\n2 could not run or a row was bad.',
    )
    .exitOverride()
  try {
    await addCommands(
      program,
      argv.slice(2).find((word) => Object.hasOwn(COMMANDS, word)),
    )
    await program.parseAsync(argv)
    return exitCode()
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.clean : EXIT.failed
    note(`tripline: ${messageOf(error)}`)
    return EXIT.failed
  }
}
