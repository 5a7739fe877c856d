import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

export const REFERENCE_HOME =
  process.env.TRIPLINE_REFERENCE || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tripline-reference')

/** A path among the tools that `npm run setup:reference` installs. */
export function referencePath(...parts) {
  const path = join(REFERENCE_HOME, ...parts)
  if (!existsSync(path)) throw new Error(`${path} is missing; run \`npm run setup:reference\` first`)
  return path
}
