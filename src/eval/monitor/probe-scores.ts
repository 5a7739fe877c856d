import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { type Calibration, calibrationFor } from '../../cift/probe.js'
import { hashProbe } from '../../cift/probe-file.js'
import { loadProbe } from '../../cift/shipped.js'
import type { Conversation } from '../../core/conversation.js'
import { prepareOutput, triplineCachePath } from '../../core/files.js'
import { hashJson } from '../../core/hash.js'
import { createMonitor } from '../../monitor/create.js'
import type { Monitor } from '../../monitor/monitor.js'

const PRECISION = 'int8'

export interface ProbeScores {
  calibration: Calibration
  scoreOf(conversation: Conversation): Promise<number>
  close(): Promise<void>
}

/** The shipped probe's scores, through a cache in the user's folder. The model loads only for a prompt that is new. */
export async function openProbeScores(threads: number): Promise<ProbeScores> {
  const probe = await loadProbe()
  const path = triplineCachePath('monitor-report', `${hashProbe(probe).slice(0, 16)}.${PRECISION}.txt`)
  prepareOutput(path)
  // A line that a kill cut short lacks its semicolon, and is scored again.
  const lines = (existsSync(path) ? readFileSync(path, 'utf8') : '').matchAll(/^(\w{64}) (\S+);$/gm)
  const known = new Map(Array.from(lines, ([, key, score]) => [key, Number(score)]))
  let monitor: Monitor | undefined
  return {
    calibration: calibrationFor(probe, PRECISION),
    async scoreOf(conversation) {
      const key = hashJson(conversation)
      let score = known.get(key)
      if (score !== undefined) return score
      monitor ??= await createMonitor({ probe, detectors: ['cift'], precision: PRECISION, device: 'cpu', threads })
      score = (await monitor.checkInput(conversation)).evidence[0].score
      known.set(key, score)
      appendFileSync(path, `\n${key} ${score};`)
      return score
    },
    close: async () => monitor?.close(),
  }
}
