import type { Command } from 'commander'
import { addHoneyAudit } from './honey-audit.js'
import { addHoneyDiscover } from './honey-discover.js'
import { addHoneyFormats } from './honey-formats.js'
import { addHoneyGenerate } from './honey-generate.js'
import { addHoneyPlant } from './honey-plant.js'

export function addHoney(program: Command): void {
  const honey = program.command('honey')
  for (const add of [addHoneyFormats, addHoneyDiscover, addHoneyGenerate, addHoneyPlant, addHoneyAudit]) add(honey)
}
