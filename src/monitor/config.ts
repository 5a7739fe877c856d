import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { z } from 'zod'
import { isRecord } from '../core/collections.js'
import { validate } from '../core/json.js'
import { readYaml } from '../core/yaml.js'
import { runSettings } from '../model/load.js'

export const policySettings = { cift: z.strictObject({ action: z.enum(['warn', 'block']).optional() }).optional() }

// Strict, because a misspelled setting that is ignored leaves a monitor other than the one intended.
const configSchema = z.strictObject({
  model: z.string().optional(),
  probe: z.string().optional(),
  ...runSettings,
  ...policySettings,
})

export type Config = z.infer<typeof configSchema>

const KEYS = new Map([...Object.keys(configSchema.shape), 'action'].map((key) => [key.toLowerCase(), key]))
const WORD_SETTINGS = ['device', 'precision', 'action']

/** Keys and keywords in any letter case, and an empty setting read as absent. */
function tidy(value: unknown, levels = 2): unknown {
  if (!isRecord(value) || levels === 0) return value
  const entries = Object.entries(value).map(([given, item]) => {
    const key = KEYS.get(given.trim().toLowerCase()) ?? given
    return [
      key,
      typeof item === 'string' && WORD_SETTINGS.includes(key) ? item.trim().toLowerCase() : tidy(item, levels - 1),
    ]
  })
  return Object.fromEntries(entries.filter(([, item]) => item !== null))
}

/** Reads a YAML or JSON config. Paths in it are relative to the file. */
export async function readConfig(path: string): Promise<Config> {
  const config = validate(configSchema, tidy((await readYaml(path)) ?? {}), path)
  const beside = (name: string): string => resolve(dirname(path), name)
  return {
    ...config,
    ...(config.probe && { probe: beside(config.probe) }),
    ...(config.model && existsSync(beside(config.model)) && { model: beside(config.model) }),
  }
}
