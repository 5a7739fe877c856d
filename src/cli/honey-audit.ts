import type { Command } from 'commander'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { writeAtomically } from '../core/files.js'
import { Random } from '../core/random.js'
import { AUDITED, FEWEST_AUDITED } from '../honey/audit/audit.js'
import type { Variant } from '../honey/counts.js'
import { loadHoneyModel } from '../honey/model.js'
import { readTokens } from '../honey/token-file.js'
import { withInterval } from '../research/format.js'
import type { Generator, SweepRow } from '../research/honey/sweep.js'
import { formatNamed } from '../secrets/formats/builtin.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { epsilon, formatOption, formatsFrom, formatsOption, TOKENS_HELP, variantOption } from './honey-options.js'
import { wholeNumber } from './options.js'
import { claimOutput } from './rows.js'
import { note, print, table } from './terminal.js'

const STAND_IN_CORPUS = 1000

interface Flags {
  format: string
  formats?: string
  epsilon: number[]
  variant?: Variant
  model?: string
  siblings?: boolean
  seed?: number
  plot?: string
  json?: boolean
}

async function issuedTokens({ name }: SecretFormat, random: Random): Promise<string[]> {
  const { ISSUERS } = await import('../research/honey/issuers.js')
  if (!Object.hasOwn(ISSUERS, name))
    throw new TriplineError('bad-input', `give a file of real tokens of the format ${name}`)
  note('No file was given, so simulated tokens stand in for real ones')
  return range(0, AUDITED + STAND_IN_CORPUS).map(() => ISSUERS[name](random))
}

function printTable(rows: SweepRow[]): void {
  const header = ['generator', 'epsilon', ...rows[0].distinctions.map(({ distinguisher }) => distinguisher)]
  const cells = rows.map(({ generator, epsilon, distinctions }) => [
    generator,
    String(epsilon ?? '-'),
    ...distinctions.map(({ auroc, interval }) => withInterval(auroc, interval)),
  ])
  print(table([header, ...cells]))
  note(
    `AUROC (95% interval) on ${rows[0].heldOut} held-out tokens a side. 0.5 is chance. These figures are not private`,
  )
}

async function audit(file: string | undefined, flags: Flags): Promise<void> {
  const format = formatNamed(flags.format, await formatsFrom(flags.formats))
  if (flags.plot) claimOutput(flags.plot, file, flags.formats, flags.model)
  const model = flags.model ? await loadHoneyModel(flags.model) : undefined
  const random = new Random(flags.seed ?? 0)
  const tokens = random.shuffled(new Set(file ? await readTokens(file, format) : await issuedTokens(format, random)))
  // Without a model, a third of the tokens is kept to fit one. So is any surplus over the audit's limit.
  const audited = Math.min(AUDITED, model ? tokens.length : Math.ceil((tokens.length * 2) / 3))
  if (audited < FEWEST_AUDITED) {
    const needed = model ? FEWEST_AUDITED : 1.5 * FEWEST_AUDITED
    throw new TriplineError('too-few-rows', `an audit takes ${needed} different tokens, and there are ${tokens.length}`)
  }
  const subject = {
    format,
    real: tokens.slice(0, audited),
    corpus: tokens.slice(audited),
    siblings: flags.siblings,
    seed: flags.seed,
  }
  const fitted: Generator[] = model
    ? [{ generator: 'model', model }]
    : flags.epsilon.map((epsilon) => ({ generator: flags.variant ?? 'shrunk', epsilon }))
  const { auditGenerator } = await import('../research/honey/sweep.js')
  const rows: SweepRow[] = []
  for (const generator of [{ generator: 'template' }, { generator: 'prior' }, ...fitted] as Generator[]) {
    const row = await auditGenerator(subject, generator)
    rows.push(row)
    if (flags.json) print(JSON.stringify({ format: format.name, ...row }))
  }
  if (!flags.json) printTable(rows)
  if (!flags.plot) return
  const { plotAgainstEpsilon } = await import('../research/honey/epsilon-plot.js')
  await writeAtomically(flags.plot, await plotAgainstEpsilon(format.name, rows))
}

export function addHoneyAudit(honey: Command): void {
  honey
    .command('audit')
    .description('measure how well five tests tell generated tokens from real ones')
    .argument('[file]', `real tokens, ${TOKENS_HELP} (default: simulated ones)`)
    .addOption(formatOption().makeOptionMandatory())
    .option('--epsilon <list>', 'fit and audit at each of these', (text) => text.split(',').map(epsilon), [0.1, 1, 10])
    .addOption(variantOption())
    .option('--model <file>', 'audit this model and fit none; the file should hold tokens that it has not seen')
    .option('--siblings', 'give each generated token the public fields of a real one, as planting does')
    .option('--plot <file>', 'write an SVG of the best AUROC against epsilon')
    .option('--seed <n>', 'the same seed gives the same figures', wholeNumber(0))
    .addOption(formatsOption())
    .option('--json', 'one JSON line a generator')
    .action(audit)
}
