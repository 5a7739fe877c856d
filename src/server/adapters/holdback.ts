import { commonPrefixLength } from '../../core/collections.js'
import type { Monitor } from '../../monitor/monitor.js'
import type { Scope } from '../../monitor/scope.js'
import { openWordLength } from '../../secrets/scan/stream.js'

/**
 * For texts that were checked as if whole, and yet may grow: how many code points at the end of each checked text more
 * text could still turn into a leak. This charges nothing, as a second, partial check would.
 */
export async function holdbacksOf(
  monitor: Monitor,
  scope: Scope,
  texts: readonly string[],
  checked: readonly string[],
): Promise<number[]> {
  const { watching, inspector } = monitor.parts
  const context = await watching.resume({}, scope)
  const scanner = inspector.scannerFor(context, { redactingOnly: true })
  const waits = inspector.isCharging && context.secrets.length > 0
  return texts.map((text, i) => {
    const scanned = scanner ? scanner.stream().push(text, { holdsWord: true }) : text
    const settled = scanned.slice(0, scanned.length - (waits && !scanner ? openWordLength(scanned) : 0))
    const points = [...checked[i]]
    return points.length - commonPrefixLength([...settled], points)
  })
}
