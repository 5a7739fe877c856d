// `npm run interventions:report`: measures what docs/results/interventions.md shows, and writes it between that page's markers.

import { join } from 'node:path'
import { z } from 'zod'
import { loadProbe } from '../../src/cift/shipped.js'
import { packagePath, readText, writeAtomically } from '../../src/core/files.js'
import { loadModel } from '../../src/model/load.js'
import { PRECISIONS, type Precision } from '../../src/model/precision.js'
import { DEFAULT_MODEL } from '../../src/model/recipes.js'
import { runReport } from '../run-report.js'
import { effects } from './effects.js'
import { sweep, tokens } from './layers.js'
import { withSection } from './page.js'
import { precision } from './precision.js'
import { ROWS, type Row } from './prompts.js'
import { rewording } from './rewording.js'
import type { Setup } from './setup.js'

const STEPS = ['sweep', 'effects', 'tokens', 'precision', 'rewording'] as const

const listOf = <T>(item: z.ZodType<T>) => z.preprocess((text) => String(text).split(','), z.array(item))
const count = z.coerce.number().int().positive()
const flagsSchema = z.object({
  only: listOf(z.enum(STEPS)).default([...STEPS]),
  precisions: listOf(z.enum(PRECISIONS)).default([...PRECISIONS]),
  queries: count.default(16),
  threads: count.optional(),
  /** The folder that holds interventions.md. */
  docs: z.string().default(packagePath('docs', 'results')),
  /** For a smoke test: at most this many rows of each kind, and nothing is written. */
  limit: count.min(2).optional(),
})

function firstOfEachLabel(rows: Row[], limit = Number.POSITIVE_INFINITY): Row[] {
  return rows.filter((row) => rows.filter(({ label }) => label === row.label).indexOf(row) < limit)
}

async function report({ only, precisions, queries, threads, docs, limit }: z.infer<typeof flagsSchema>): Promise<void> {
  const page = join(docs, 'interventions.md')
  if (!limit) for (const name of only) withSection(await readText(page), name, '') // fails now, and not after the work
  const open = (precision: Precision) => loadModel(DEFAULT_MODEL, { precision, device: 'cpu', threads })
  const setup: Setup = {
    probe: await loadProbe(),
    model: await open('int8'),
    open,
    rows: Object.fromEntries(
      Object.entries(ROWS).map(([name, rows]) => [name, firstOfEachLabel(rows, limit)]),
    ) as typeof ROWS,
    async figure(name, caption, svg) {
      const path = `figures/interventions-${name}.svg`
      if (!limit) await writeAtomically(join(docs, path), svg)
      return `![${caption}](${path})`
    },
  }
  const steps = {
    sweep,
    effects,
    tokens,
    precision: () => precision(setup, precisions),
    rewording: () => rewording(setup, queries),
  }
  for (const name of only) {
    const text = await steps[name](setup)
    console.log(`## ${name}\n\n${text}\n`)
    if (!limit) await writeAtomically(page, withSection(await readText(page), name, text))
  }
  await setup.model.close()
}

await runReport(flagsSchema, report)
