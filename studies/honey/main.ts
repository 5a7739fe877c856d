// `npm run honey:report`: prints every table of docs/results/honeytokens.md, and draws its figures.

import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { range } from '../../src/core/collections.js'
import { messageOf } from '../../src/core/errors.js'
import { packagePath, writeAtomically } from '../../src/core/files.js'
import { Random } from '../../src/core/random.js'
import { AUDITED } from '../../src/honey/audit/audit.js'
import { VARIANTS } from '../../src/honey/counts.js'
import { markdownTable, withInterval } from '../../src/research/format.js'
import { plotAgainstEpsilon } from '../../src/research/honey/epsilon-plot.js'
import { ISSUERS, type Issuer } from '../../src/research/honey/issuers.js'
import { type AuditData, auditGenerator, type SweepRow } from '../../src/research/honey/sweep.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import type { SecretFormat } from '../../src/secrets/formats/format.js'
import { bestCell } from '../cells.js'
import { passwordTables } from './passwords.js'
import { epsilonLowerBound } from './privacy.js'
import { issueSkewed, SKEWED_FORMAT } from './skewed.js'

const CORPUS_SIZE = 1000
const SKEWED_CORPUS_SIZES = [300, 3000, 30_000]
const EPSILONS = [0.1, 0.3, 1, 3, 10, 100]
const PRIVACY_TRIALS = 100_000

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string' },
    figures: { type: 'string', default: packagePath('docs', 'results', 'figures') },
    only: { type: 'string' },
  },
})

function subjectOf(format: SecretFormat, issue: Issuer, corpusSize: number): AuditData {
  const random = new Random(format.name)
  const issued = (count: number): string[] => range(0, count).map(() => issue(random))
  return { format, real: issued(AUDITED), corpus: issued(corpusSize), seed: 0 }
}

async function draw(name: string, title: string, rows: SweepRow[]): Promise<string> {
  await writeAtomically(join(flags.figures, name), await plotAgainstEpsilon(title, rows))
  return markdownTable(
    ['Generator', 'Epsilon', 'Best AUROC'],
    rows.map((row) => [row.generator, String(row.epsilon ?? ''), bestCell(row)]),
  )
}

async function formats(): Promise<string> {
  const rows: string[][] = []
  for (const [name, issue] of Object.entries(ISSUERS)) {
    console.error(`auditing ${name}`)
    const subject = subjectOf(formatNamed(name), issue, CORPUS_SIZE)
    const audits = [
      await auditGenerator(subject, { generator: 'shrunk', epsilon: 1 }),
      await auditGenerator({ ...subject, siblings: true }, { generator: 'shrunk', epsilon: 1 }),
      await auditGenerator(subject, { generator: 'paper', epsilon: 1 }),
      await auditGenerator(subject, { generator: 'template' }),
    ]
    rows.push([`\`${name}\``, ...audits.map(({ best }) => withInterval(best.auroc, best.interval))])
  }
  return markdownTable(['Format', 'Generated', 'Siblings', "The paper's table", 'Template'], rows)
}

async function uniform(): Promise<string> {
  const subject = subjectOf(formatNamed('github-pat'), ISSUERS['github-pat'], CORPUS_SIZE)
  const rows = [await auditGenerator(subject, { generator: 'template' })]
  for (const generator of VARIANTS) {
    for (const epsilon of EPSILONS) rows.push(await auditGenerator(subject, { generator, epsilon }))
  }
  return draw('honey-uniform.svg', 'github-pat, fitted to 1,000 keys', rows)
}

async function skewed(): Promise<string> {
  const rows = [await auditGenerator(subjectOf(SKEWED_FORMAT, issueSkewed, 0), { generator: 'prior' })]
  for (const size of SKEWED_CORPUS_SIZES) {
    const subject = subjectOf(SKEWED_FORMAT, issueSkewed, size)
    for (const epsilon of EPSILONS) {
      const row = await auditGenerator(subject, { generator: 'shrunk', epsilon })
      rows.push({ ...row, generator: `${size.toLocaleString('en')} keys` })
    }
  }
  return draw('honey-skewed.svg', 'A skewed format, by corpus size', rows)
}

async function privacy(): Promise<string> {
  const random = new Random('privacy')
  const rows = VARIANTS.flatMap((variant) =>
    [0.5, 1, 2].map((epsilon) => {
      const trial = { epsilon, variant, random, trials: PRIVACY_TRIALS }
      const bounds = [epsilonLowerBound(trial), epsilonLowerBound({ ...trial, unitSensitivity: true })]
      return [`\`${variant}\``, String(epsilon), ...bounds.map((bound) => bound.toFixed(2))]
    }),
  )
  return markdownTable(['Variant', 'Claimed', 'Lower bound', 'With sensitivity 1'], rows)
}

async function passwords(): Promise<string> {
  return flags.data ? passwordTables(flags.data) : 'Not run: it needs --data, the folder of public sets.'
}

try {
  const sections = { formats, uniform, skewed, privacy, passwords }
  const chosen = Object.entries(sections).filter(([name]) => flags.only?.split(',').includes(name) ?? true)
  if (!chosen.length) throw new Error(`--only takes ${Object.keys(sections).join(', ')}`)
  for (const [name, section] of chosen) console.log(`## ${name}\n\n${await section()}\n`)
} catch (error) {
  console.error(messageOf(error))
  process.exitCode = 2
}
