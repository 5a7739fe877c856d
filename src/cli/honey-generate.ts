import type { Command } from 'commander'
import { TriplineError } from '../core/errors.js'
import { type FitOptions, fitHoneyModel } from '../honey/fit.js'
import { generateTokens } from '../honey/generate.js'
import { loadHoneyModel, saveHoneyModel } from '../honey/model.js'
import { readTokens, tokenLine } from '../honey/token-file.js'
import { formatNamed } from '../secrets/formats/builtin.js'
import { epsilon, formatOption, formatsFrom, formatsOption, TOKENS_HELP, variantOption } from './honey-options.js'
import { wholeNumber } from './options.js'
import { claimOutput } from './rows.js'
import { note, onWarning, print } from './terminal.js'

interface GenerateFlags {
  format?: string
  formats?: string
  count: number
  model?: string
  like?: string
  seed?: number
}

async function fit(file: string, flags: FitOptions & { format: string; formats?: string; out: string }): Promise<void> {
  const format = formatNamed(flags.format, await formatsFrom(flags.formats))
  claimOutput(flags.out, file, flags.formats)
  const model = fitHoneyModel(await readTokens(file, format), format, flags)
  await saveHoneyModel(flags.out, model)
  if (!model.private) onWarning('a seeded fit is not private: its noise can be repeated and subtracted')
  note(`Wrote a model of ${format.name} at epsilon ${model.epsilon} to ${flags.out}`)
}

async function generate(flags: GenerateFlags): Promise<void> {
  const model = flags.model ? await loadHoneyModel(flags.model) : undefined
  const name = flags.format ?? model?.secretFormat
  if (name === undefined) throw new TriplineError('bad-input', 'give --format or --model')
  const format = formatNamed(name, await formatsFrom(flags.formats))
  const like = flags.like ? await readTokens(flags.like, format) : undefined
  for (const token of generateTokens(format, flags.count, { model, like, seed: flags.seed })) print(tokenLine(token))
}

export function addHoneyGenerate(honey: Command): void {
  honey
    .command('fit')
    .description('fit a differentially private model to your credentials of one format')
    .argument('<file>', TOKENS_HELP)
    .addOption(formatOption().makeOptionMandatory())
    .requiredOption('--out <file>', 'the model to write')
    .option('--epsilon <e>', 'the privacy cost of this fit', epsilon, 1)
    .addOption(variantOption())
    .option('--seed <n>', 'for tests: the model is then not private', wholeNumber(0))
    .addOption(formatsOption())
    .action(fit)
  honey
    .command('generate')
    .description('print honeytokens, one a line')
    .addOption(formatOption())
    .option('-n, --count <n>', 'how many', wholeNumber(0), 1)
    .option('--model <file>', "a model from `honey fit` (default: the format's public prior)")
    .option('--like <file>', 'tokens to copy the length and public fields from, such as account, claims or host')
    .option('--seed <n>', 'for tests: the same seed gives the same tokens', wholeNumber(0))
    .addOption(formatsOption())
    .action(generate)
}
