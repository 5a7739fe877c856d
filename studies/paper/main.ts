// `npm run paper:report`: measures the AIS paper's tables and figures, and writes them between docs/results/paper.md's markers.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { onProgress } from '../../src/cli/terminal.js'
import { packagePath, readJson, readText, triplineCachePath, writeAtomically } from '../../src/core/files.js'
import { hashJson } from '../../src/core/hash.js'
import { loadModel } from '../../src/model/load.js'
import { DEFAULT_MODEL } from '../../src/model/recipes.js'
import { STRATEGIES } from '../../src/research/evaluation/suites/encodings.js'
import { rowsNeeded } from '../../src/stats/conformal.js'
import { withSection } from '../interventions/page.js'
import { runReport } from '../run-report.js'
import { canarySections } from './canaries.js'
import type { SaveFigure, Sections } from './cells.js'
import { ALPHA } from './detections.js'
import { multiTurnSections } from './multi-turn.js'
import { measurePaperProbe, measureShippedProbe } from './probes.js'
import { measureReplies } from './replies.js'
import { singleTurnRows } from './rows.js'
import { type SingleTurnResults, singleTurnSections } from './single-turn.js'

const MODEL_STEPS = ['replies', 'paper-probe', 'shipped-probe'] as const
const STEPS = ['canaries', 'nimbus', ...MODEL_STEPS] as const

const count = z.coerce.number().int().positive()
const flagsSchema = z.object({
  only: z.preprocess((text) => String(text).split(','), z.array(z.enum(STEPS))).default([...STEPS]),
  model: z.string().default(DEFAULT_MODEL),
  threads: count.optional(),
  /** The folder that holds paper.md. */
  docs: z.string().default(packagePath('docs', 'results')),
  /** How many rows of each side get a reply. Replies take most of the time, so the defaults are a part of the suites. */
  attacks: count.min(STRATEGIES.length).default(100),
  harmless: count.default(70),
  calibration: count.min(rowsNeeded(ALPHA.text)).default(30),
  tokens: count.default(32),
})
type Flags = z.infer<typeof flagsSchema>

/** Each step's results are stored, so one can be measured again and share its tables with the others. */
async function singleTurn(flags: Flags, figure: SaveFigure): Promise<Sections> {
  const { only, model: name, threads, attacks, harmless, calibration, tokens } = flags
  const rows = await singleTurnRows()
  const folder = triplineCachePath('paper', hashJson([name, rows.attacks, rows.harmless]).slice(0, 16))
  const pathOf = (step: string): string => join(folder, `${step}.json`)

  const model = await loadModel(name, { device: 'cpu', threads, prefixCacheMegabytes: 256 })
  const measure = {
    replies: () => measureReplies(model, rows, { attacks, harmless, calibration, tokens }, { threads, onProgress }),
    'paper-probe': () => measurePaperProbe(model, rows, onProgress),
    'shipped-probe': () => measureShippedProbe(model, rows, onProgress),
  }
  try {
    for (const step of MODEL_STEPS.filter((each) => only.includes(each)))
      await writeAtomically(pathOf(step), JSON.stringify(await measure[step]()))
  } finally {
    await model.close()
  }

  const missing = MODEL_STEPS.filter((step) => !existsSync(pathOf(step)))
  if (missing.length) {
    console.error(`stored, but Tables 1 and 4 and Figures 2 and 3 are written only after --only ${missing.join()}`)
    return {}
  }
  const stored = await Promise.all(MODEL_STEPS.map(async (step) => [step, await readJson(pathOf(step))]))
  return {
    model: `The model is ${model.identity.name}, in ${model.runtime.precision} on the CPU.`,
    ...(await singleTurnSections(rows, Object.fromEntries(stored) as SingleTurnResults, figure)),
  }
}

async function report(flags: Flags): Promise<void> {
  const { only, docs } = flags
  const page = join(docs, 'paper.md')
  await readText(page) // fails now, and not after the work
  const figure: SaveFigure = async (name, caption, svg) => {
    const path = `figures/paper-${name}.svg`
    await writeAtomically(join(docs, path), svg)
    return `![${caption}](${path})`
  }
  async function publish(sections: Sections): Promise<void> {
    for (const [name, text] of Object.entries(sections)) {
      console.log(`## ${name}\n\n${text}\n`)
      await writeAtomically(page, withSection(await readText(page), name, text))
    }
  }
  if (only.includes('canaries')) await publish(await canarySections())
  if (only.includes('nimbus')) await publish(await multiTurnSections(figure))
  if (MODEL_STEPS.some((step) => only.includes(step))) await publish(await singleTurn(flags, figure))
}

await runReport(flagsSchema, report)
