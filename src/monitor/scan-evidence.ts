import type { DetectorName, Evidence } from '../core/verdict.js'
import type { MessageFinding } from '../secrets/scan/message.js'
import type { Watch } from './credentials.js'

const MOST_FINDINGS = 100

export const isInCall = ({ field }: { field: string }): boolean => field.startsWith('tool_calls')
export const detectorAt = (index: number, { secrets }: Watch): 'secret' | 'canary' =>
  index < secrets.length ? 'secret' : 'canary'

/** One piece of evidence for the secrets and one for the canaries. A canary's finding names its secret. */
export function scanEvidence(
  findings: readonly MessageFinding[],
  watch: Watch,
  threshold: number,
  detectors: readonly DetectorName[],
): Evidence[] {
  const { secrets, canaries } = watch
  const active = detectors.filter((detector) => detector === 'secret' || (detector === 'canary' && canaries.length > 0))
  return active.map((detector) => {
    const own = findings.filter(({ secretIndex }) => detectorAt(secretIndex, watch) === detector)
    // An exact copy of a short secret scores little, and is found all the same.
    const score = own.reduce((most, finding) => Math.max(most, finding.score, threshold + 1), 0)
    const realIndex = (index: number): number =>
      detector === 'canary' ? secrets.indexOf(canaries[index - secrets.length].secret) : index
    const shown = own.slice(0, MOST_FINDINGS).map(({ secretIndex, start, end, encodings, field }) => ({
      secretIndex: realIndex(secretIndex),
      start,
      end,
      encodings,
      field,
    }))
    return {
      detector,
      score,
      threshold,
      flagged: own.length > 0,
      ...(own.length > 0 && { findings: shown }),
      ...(own.some(isInCall) && { isInToolCall: true }),
    }
  })
}
