import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { packagePath } from '../../dist/core/files.js'
import { timed } from '../timing.js'

/** Records the peak memory of a process and of each of its children. It works on Linux only. */
function notePeaks(pid, peaks) {
  try {
    peaks.set(pid, Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]))
    for (const child of readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [])
      notePeaks(child, peaks)
  } catch {
    // The process has already exited.
  }
}

/** Runs `tripline`, and gives the time from start to exit and the sum of its processes' peaks. */
export function runCommand(...args) {
  return timed(async () => {
    const child = spawn(process.execPath, [packagePath('dist', 'cli.js'), ...args], {
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    const peaks = new Map()
    const polling = setInterval(() => notePeaks(child.pid, peaks), 25)
    const [errors, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')])
    clearInterval(polling)
    // A silent 1 means that something was found.
    if (code !== 0 && (code !== 1 || errors.length > 0))
      throw new Error(`tripline ${args[0]} failed: ${errors.join('')}`)
    return { megabytes: peaks.size ? Math.round([...peaks.values()].reduce((a, b) => a + b) / 1024) : NaN }
  })
}
