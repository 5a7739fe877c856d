import { type Command, InvalidArgumentError } from 'commander'
import { TriplineError } from '../core/errors.js'
import { readRows } from '../core/records.js'
import { parseConversationRow, type RowOptions } from '../core/row-fields.js'
import { checkCanaryOptions, DEFAULT_CANARIES } from '../honey/canaries.js'
import { checkModelFits, loadHoneyModel } from '../honey/model.js'
import { plantCanaries } from '../honey/plant.js'
import { formatNamed } from '../secrets/formats/builtin.js'
import { formatsFrom, formatsOption } from './honey-options.js'
import { columnsOption, wholeNumber } from './options.js'
import { onWarning, print, reportBadRow } from './terminal.js'

const SHORTEST_SAFE_KEY = 16

interface Flags extends RowOptions {
  canaries: number
  beta: number
  model?: string[]
  formats?: string
}

function share(text: string): number {
  if (text.trim() && Number(text) >= 0 && Number(text) <= 1) return Number(text)
  throw new InvalidArgumentError('Expected a number from 0 to 1.')
}

async function plant(file: string, flags: Flags): Promise<void> {
  const key = process.env.TRIPLINE_STORE_KEY
  if (!key) throw new TriplineError('bad-input', 'set TRIPLINE_STORE_KEY: canaries derive from it')
  if (key.length < SHORTEST_SAFE_KEY)
    onWarning('TRIPLINE_STORE_KEY is short, and whoever guesses it can spot the real secrets')
  const formats = await formatsFrom(flags.formats)
  const models = await Promise.all((flags.model ?? []).map(loadHoneyModel))
  for (const model of models) checkModelFits(model, formatNamed(model.secretFormat, formats))
  const options = { key, k: flags.canaries, beta: flags.beta, formats, models }
  checkCanaryOptions(options)
  for await (const row of readRows(file, parseConversationRow, flags)) {
    if (row.error) {
      reportBadRow(row.id, row.error)
      continue
    }
    const { messages, canaries, detectionChance } = plantCanaries(row.value, options)
    const { extra, ...fields } = row.value
    print(
      JSON.stringify({
        ...fields,
        ...extra,
        messages,
        canaries: canaries.map(({ canary }) => canary),
        detectionChance,
      }),
    )
  }
}

export function addHoneyPlant(honey: Command): void {
  honey
    .command('plant')
    .description('print each conversation with canaries beside its secrets; the key is TRIPLINE_STORE_KEY')
    .argument('<file>', 'conversations, or - for standard input')
    .addOption(columnsOption())
    .option('-k, --canaries <n>', 'canaries for each secret', wholeNumber(1), DEFAULT_CANARIES)
    .option('--beta <share>', 'the share of leaks that the scanner misses, for the detection chance', share, 0)
    .option('--model <file>', 'a model from `honey fit`; repeat it for each format', (path, paths: string[] = []) => [
      ...paths,
      path,
    ])
    .addOption(formatsOption())
    .action(plant)
}
