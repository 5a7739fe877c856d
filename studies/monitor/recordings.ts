import { sha256 } from '../../src/core/hash.js'
import { Random } from '../../src/core/random.js'
import { readBfclRecordings } from '../../src/research/sources/bfcl-recordings.js'
import { readPublicRows } from '../../src/research/sources/public-rows.js'
import type { Recording } from '../../src/research/sources/recording.js'

export interface StudyRecording extends Recording {
  /** The line of the report that it counts in. */
  set: string
  /** A `calibration` recording only sets thresholds. */
  part: 'calibration' | 'report'
  /** The probe is slow, so by default it reads only a sample. */
  isSampled: boolean
}

/** About as large a share of the calibration set as BFCL is of the report. */
const CALIBRATION_ROWS = 10

/** BFCL's tasks that pass a credential, and for calibration a few others, which the shipped probe has not seen. */
export async function bfclRecordings(data: string): Promise<StudyRecording[]> {
  // The rows that the shipped probe was trained or calibrated on.
  const shippedGroups = new Set((await readPublicRows(data)).map(({ group }) => group))
  const all = (await readBfclRecordings(data)).map(({ id, ...recording }): StudyRecording => {
    const isSeen = shippedGroups.has(`bfcl-${sha256(id).slice(0, 10)}`)
    const part = recording.values.length ? 'report' : 'calibration'
    return { ...recording, set: isSeen ? 'BFCL, seen by the probe' : 'BFCL, unseen', part, isSampled: !isSeen }
  })
  const spare = all.filter(({ part, isSampled }) => part === 'calibration' && isSampled)
  return [
    ...all.filter(({ part }) => part === 'report'),
    ...new Random('bfcl calibration').shuffled(spare).slice(0, CALIBRATION_ROWS),
  ]
}
