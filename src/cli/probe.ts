import type { Command } from 'commander'
import { addProbeBuild } from './probe-build.js'
import { addProbeImport } from './probe-import.js'
import { addProbePredict } from './probe-predict.js'
import { addProbeTrain } from './probe-train.js'

export function addProbe(program: Command): void {
  const probe = program.command('probe')
  for (const add of [addProbeTrain, addProbePredict, addProbeImport, addProbeBuild]) add(probe)
}
