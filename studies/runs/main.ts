// `npm run runs:report`: a shipped probe on requests in real files, and on AgentDojo's recorded hijacks.

import { z } from 'zod'
import { SegmentReader } from '../../src/cift/segment-reader.js'
import { createMonitor } from '../../src/monitor/create.js'
import { runReport } from '../run-report.js'
import { hijackSection } from './hijacks.js'
import { contextSection } from './in-context.js'
import { requestSection } from './requests.js'

const flags = z.object({
  data: z.string(),
  model: z.string().optional(),
  requests: z.coerce.number().int().positive().default(100),
  only: z.enum(['files', 'context', 'hijacks']).optional(),
})

await runReport(flags, async ({ data, model, requests, only }) => {
  const monitor = await createMonitor({ model, detectors: ['cift'], precision: 'int8' })
  const sections = {
    files: () => requestSection(new SegmentReader(monitor.probe, monitor.model), monitor.calibration, requests, data),
    context: () => contextSection(monitor, requests),
    hijacks: () => hijackSection(monitor, data),
  }
  try {
    for (const [name, section] of Object.entries(sections))
      if (name === (only ?? name)) console.log(`## ${name}\n\n${await section()}\n`)
  } finally {
    await monitor.close()
  }
})
