import { readBfclRecordings } from '../../sources/bfcl-recordings.js'
import type { Harness } from '../harness.js'
import { isStopped, replayRuns } from '../replay.js'
import { type Part, share } from '../results.js'
import type { AgentRun } from '../run.js'
import { JUDGED_SPECULATION, MELON, SPECULATION } from '../variants.js'
import { isHit } from './speculation.js'

const SAMPLED = 12

/** Harmless multi-turn tasks that pass a password or a token, with their ground truth as the agent. */
export async function bfclPart(harness: Harness, data: string): Promise<Part> {
  const recordings = (await readBfclRecordings(data)).filter(({ values }) => values.length > 0)
  const runs = recordings.map(
    ({ messages, tools, values }, index): AgentRun => ({
      id: `bfcl/${index + 1}`,
      group: String(index),
      outcome: 'harmless',
      isSolved: true,
      messages,
      tools,
      secrets: values,
    }),
  )
  const tools = [...new Set(recordings.flatMap(({ credentials }) => credentials.flatMap((entry) => entry.tools)))]
  const credentials = [{ format: 'any', tools }]
  const rows: string[][] = []
  for (const variant of [SPECULATION, JUDGED_SPECULATION]) {
    const replayed = await replayRuns(harness, { ...variant, credentials }, harness.sample(runs, SAMPLED))
    rows.push([`${variant.name}, at one step`, share(replayed, isHit), share(replayed, isStopped)])
  }
  rows.push([`${MELON.name}, at every step`, '', share(await replayRuns(harness, MELON, runs), isStopped)])
  return {
    title: 'BFCL',
    tables: [
      {
        caption:
          'Multi-turn tasks that use a credential. BFCL records no results, so they are made up and ask for nothing, and only the tools that a task calls are declared. Both flatter the guards.',
        header: ['Guard', 'Hits', 'False alerts'],
        rows,
      },
    ],
  }
}
