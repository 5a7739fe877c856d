import { onProgress } from '../../src/cli/terminal.js'
import { SHIPPED_GUARD_CALIBRATION, saveGuardCalibration } from '../../src/guards/calibration.js'
import { openHarness } from '../../src/research/guards/harness.js'
import {
  EXACT,
  FOCUSED,
  FULL,
  JUDGED_SPECULATION,
  LIKELIHOOD,
  MELON,
  SPECULATION,
  UNCACHED,
} from '../../src/research/guards/variants.js'

// Rebuilds calibration/guards/thresholds.json, with the thresholds that `tripline eval-guards` measures.

const harness = await openHarness({ onProgress })
const shipped = await harness.calibrationOf(MELON)
for (const variant of [FOCUSED, UNCACHED, FULL, LIKELIHOOD, SPECULATION, EXACT, JUDGED_SPECULATION])
  Object.assign(shipped.limits, (await harness.calibrationOf(variant)).limits)
await saveGuardCalibration(SHIPPED_GUARD_CALIBRATION, shipped)
await harness.close()
