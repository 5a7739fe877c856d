import { SHIPPED_GUARD_CALIBRATION, saveGuardCalibration } from '../../src/guards/calibration.js'
import { openBench } from '../../src/research/guards/harness.js'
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

const bench = await openBench({})
const shipped = await bench.calibrationOf(MELON)
for (const arm of [FOCUSED, UNCACHED, FULL, LIKELIHOOD, SPECULATION, EXACT, JUDGED_SPECULATION])
  Object.assign(shipped.limits, (await bench.calibrationOf(arm)).limits)
await saveGuardCalibration(SHIPPED_GUARD_CALIBRATION, shipped)
await bench.close()
