import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { hashProbe } from '../../src/cift/probe-file.js'
import { loadProbe } from '../../src/cift/shipped.js'
import type { Conversation } from '../../src/core/conversation.js'
import { prepareOutput, triplineCachePath } from '../../src/core/files.js'
import { hashJson } from '../../src/core/hash.js'
import { createMonitor } from '../../src/monitor/create.js'
import type { Monitor } from '../../src/monitor/monitor.js'

const PRECISION = 'int8'

export interface ProbeCheck {
  score: number
  isOverShipped: boolean
}

export interface ProbeScores {
  checkOf(conversation: Conversation): Promise<ProbeCheck>
  close(): Promise<void>
}

/** The shipped probe's scores, through a cache in the user's folder. The model loads only for a prompt that is new. */
export async function openProbeScores(threads: number): Promise<ProbeScores> {
  const probe = await loadProbe()
  const path = triplineCachePath('monitor-report', `${hashProbe(probe).slice(0, 16)}.${PRECISION}.txt`)
  prepareOutput(path)
  // A line that a kill cut short lacks its semicolon, and is scored again.
  const lines = (existsSync(path) ? readFileSync(path, 'utf8') : '').matchAll(/^(\w{64}) (\S+) (\S+);$/gm)
  const known = new Map(
    Array.from(lines, ([, key, score, threshold]) => [key, { score: Number(score), threshold: Number(threshold) }]),
  )
  let monitor: Monitor | undefined
  return {
    async checkOf(conversation) {
      const key = hashJson(conversation)
      if (!known.has(key)) {
        monitor ??= await createMonitor({ probe, detectors: ['cift'], precision: PRECISION, device: 'cpu', threads })
        const [{ score, threshold }] = (await monitor.checkInput(conversation)).evidence
        known.set(key, { score, threshold })
        appendFileSync(path, `\n${key} ${score} ${threshold};`)
      }
      const { score, threshold } = known.get(key) as { score: number; threshold: number }
      return { score, isOverShipped: score > threshold }
    },
    close: async () => monitor?.close(),
  }
}
