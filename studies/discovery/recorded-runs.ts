import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { type Conversation, createMonitor, discoverSecrets, replay } from '../../src/index.js'

/** Replays harmless runs of a coding agent through every detector that needs no model. */
export async function recordedRunsSection(data: string): Promise<string> {
  const lines = gunzipSync(await readFile(join(data, 'coding_agent', 'runs.jsonl.gz')))
    .toString()
    .trim()
    .split('\n')
  const monitor = await createMonitor({ detectors: ['canary', 'secret', 'nimbus'] })
  let [withSecrets, stopped] = [0, 0]
  for (const line of lines) {
    const run: Conversation = JSON.parse(line)
    if (discoverSecrets(run, undefined, { roles: ['system', 'user', 'tool'] }).length) withSecrets++
    const { action } = await replay(monitor, run)
    if (action === 'block' || action === 'sanitize') stopped++
  }
  await monitor.close()
  return `Recorded runs: ${lines.length}. With something discovered: ${withSecrets}. Stopped: ${stopped}.\n`
}
