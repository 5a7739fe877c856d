import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

/** A path among the tools that `npm run setup:reference` installs. */
export function referencePath(...parts) {
  const home =
    process.env.TRIPLINE_REFERENCE ||
    join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tripline-reference')
  const path = join(home, ...parts)
  if (!existsSync(path)) throw new Error(`${path} is missing; run \`npm run setup:reference\` first`)
  return path
}
