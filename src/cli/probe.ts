import type { Command } from 'commander'
import { addProbeBuild } from './probe-build.js'
import { addProbeTrain } from './probe-train.js'

export function addProbe(program: Command): void {
  const probe = program.command('probe')
  for (const add of [addProbeTrain, addProbeBuild]) add(probe)
}
