import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { z } from 'zod'
import { isRecord } from '../core/collections.js'
import { validate } from '../core/json.js'
import { schemaFor } from '../core/schema.js'
import { readYaml } from '../core/yaml.js'
import { runSettings } from '../model/load.js'
import { monitorSettingsSchema } from '../monitor/settings-schema.js'
import type { Config } from './settings.js'
import { serverSettingsSchema } from './settings-schema.js'

const configSchema = schemaFor<Config>()(
  z.strictObject({
    model: z.string().optional(),
    probe: z.string().optional(),
    store: z.string().optional(),
    ...runSettings,
    ...monitorSettingsSchema.shape,
    server: serverSettingsSchema.optional(),
  }),
)

const WORD_SETTINGS = [
  'device',
  'precision',
  'action',
  'advisory',
  'attachments',
  'mode',
  'variant',
  'detectors',
  'format',
  'method',
  'masking',
  'comparison',
  'tasks',
  'search',
  'match',
  'leaves',
  'response',
]
/** Their keys are the user's own names, of tools and of adapters. */
const NAMED = ['melon.arguments', 'adapters']
/** Absent, these allow everything, which is not what a list with its last item commented out means. */
const RESTRICTIONS = ['credentials.hosts', 'credentials.paths', 'credentials.arguments']
/** In these, an unknown key with no value may be the rest of a secret, as in `{value: ab,cd}`. */
const SECRET_ENTRIES = ['secrets', 'credentials', 'server.keys']

/** The names of all settings, at any depth, by their lower case. */
function settingNames(): Map<string, string> {
  const names = new Map<string, string>()
  JSON.stringify(z.toJSONSchema(configSchema, { io: 'input', unrepresentable: 'any' }), (key, value) => {
    if (key === 'properties') for (const name of Object.keys(value)) names.set(name.toLowerCase(), name)
    return value
  })
  return names
}

/** Keys and keywords in any letter case, and an empty setting read as absent. */
function tidy(value: unknown, names: Map<string, string>, path = '', levels = 5): unknown {
  const key = path.slice(path.lastIndexOf('.') + 1)
  if (typeof value === 'string') return WORD_SETTINGS.includes(key) ? value.trim().toLowerCase() : value
  if (levels === 0 || NAMED.includes(path)) return value
  if (Array.isArray(value)) return value.map((item) => tidy(item, names, path, levels - 1))
  if (!isRecord(value)) return value
  const entries = Object.entries(value).map(([given, item]) => {
    const name = names.get(given.trim().toLowerCase()) ?? given
    return [name, tidy(item, names, path ? `${path}.${name}` : name, levels - 1)]
  })
  const mustStay = (name: string): boolean =>
    RESTRICTIONS.includes(`${path}.${name}`) || (SECRET_ENTRIES.includes(path) && !names.has(name.toLowerCase()))
  return Object.fromEntries(entries.filter(([name, item]) => item !== null || mustStay(String(name))))
}

/** Reads a YAML or JSON config. Paths in it are relative to the file. */
export async function readConfig(path: string): Promise<Config> {
  const config = validate(configSchema, tidy((await readYaml(path)) ?? {}, settingNames()), path)
  const { model, probe, formats, store, canary, secret, nimbus, guards, speculation, adapters } = config
  const beside = <T>(name: string | T): string | T => (typeof name === 'string' ? resolve(dirname(path), name) : name)
  const folderOrId = (name?: string): string | undefined => (name && existsSync(beside(name)) ? beside(name) : name)
  const withFile = <T>(entry: T): T => (isRecord(entry) && entry.file ? { ...entry, file: beside(entry.file) } : entry)
  return {
    ...config,
    ...(config.secrets && { secrets: config.secrets.map(withFile) }),
    ...(config.credentials && { credentials: config.credentials.map(withFile) }),
    ...(model && { model: folderOrId(model) }),
    ...(adapters && {
      adapters: Object.fromEntries(Object.entries(adapters).map(([name, folder]) => [name, beside(folder)])),
    }),
    ...(guards && {
      guards: {
        ...guards,
        model: guards.url ? guards.model : folderOrId(guards.model),
        embedder: folderOrId(guards.embedder),
        calibration: guards.calibration && beside(guards.calibration),
      },
    }),
    ...(speculation?.classifier && { speculation: { ...speculation, classifier: folderOrId(speculation.classifier) } }),
    ...(probe && { probe: beside(probe) }),
    ...(formats && { formats: beside(formats) }),
    ...(store && store !== 'memory' && !store.includes('://') && { store: beside(store) }),
    ...(canary?.models && { canary: { ...canary, models: canary.models.map(beside) } }),
    ...(secret?.calibration && { secret: { ...secret, calibration: beside(secret.calibration) } }),
    ...(nimbus && {
      nimbus: {
        ...nimbus,
        ...(nimbus.critic && { critic: beside(nimbus.critic) }),
        ...(typeof nimbus.embedder === 'string' && { embedder: beside(nimbus.embedder) }),
      },
    }),
  }
}
