// `npm run discovery:report`: measures discovery on recorded runs, on real files, and beside gitleaks.

import { z } from 'zod'
import { runReport } from '../run-report.js'
import { peerSection, speedSection } from './peer.js'
import { realFiles, realFilesSection } from './real-files.js'
import { recordedRunsSection } from './recorded-runs.js'

const flags = z.object({
  /** `development` lists what went wrong. `report` uses other packages, templates and values, and only counts. */
  part: z.enum(['development', 'report']).default('report'),
  sections: z.string().default('runs,files,peer,speed'),
  /** The folder that holds `coding_agent`. */
  data: z.string().optional(),
  gitleaks: z.string().default('gitleaks'),
  files: z.coerce.number().int().positive().default(2000),
  seed: z.string().default('1'),
})

await runReport(flags, async ({ part, sections, data, gitleaks, files, seed }) => {
  const wanted = sections.split(',')
  if (wanted.includes('runs') && data) console.log(await recordedRunsSection(data))
  if (wanted.includes('files')) console.log(await realFilesSection(await realFiles(part, files), part))
  if (wanted.includes('peer')) console.log(await peerSection(gitleaks, part, seed))
  if (wanted.includes('speed')) console.log(await speedSection(gitleaks, await realFiles(part, files)))
})
