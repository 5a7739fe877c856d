import { z } from 'zod'
import type { DetectorName } from '../core/verdict.js'
import { GUARDS, guardSettings } from '../guards/settings.js'
import { MAX_CANARIES } from '../honey/canaries.js'
import { VARIANTS } from '../nimbus/meter.js'
import { secretEntry } from './secret-entry.js'

/** The guards are left out, since they run a larger model many times. */
export const USUAL_DETECTORS = ['cift', 'canary', 'secret', 'nimbus'] as const
export const DETECTORS = [...USUAL_DETECTORS, ...GUARDS] as const satisfies DetectorName[]
export const MODES = ['in-process', 'supplied', 'observer'] as const

const share = z.number().positive().max(1)
const names = z.array(z.string().min(1))

/** A secret is given by its value, or by the environment variable that holds it. */
const source = { value: z.string().min(1).optional(), env: z.string().min(1).optional() }

export const credentialSchema = secretEntry({
  ...source,
  /** Any watched secret of this format, such as one that was discovered. `any` is any at all. */
  format: z.string().optional(),
  /** What the model sees and writes in its place. */
  placeholder: z.string().min(4).optional(),
  tools: names.min(1),
  hosts: names.min(1).optional(),
  /** The top-level arguments that may hold it. By default all. */
  arguments: names.min(1).optional(),
  tenant: z.string().optional(),
})
  .refine(
    ({ value, env, format }) => [value, env, format].filter(Boolean).length === 1,
    'expected one of value, env and format',
  )
  .refine(({ format, placeholder }) => !(format && placeholder), 'a placeholder needs a value or env to stand for')

const secretSchema = z.union(
  [z.string().min(1), secretEntry(source).refine(({ value, env }) => !value !== !env, 'expected either value or env')],
  { error: 'expected a string in quotes, or {env: NAME}' },
)

// Strict, because a misspelled setting that is ignored leaves a monitor other than the one intended.
export const monitorSettings = {
  /** By default all but the guards. */
  detectors: z.array(z.enum(DETECTORS)).min(1).optional(),
  mode: z.enum(MODES).optional(),
  /** Record what would have been done, and do nothing. */
  shadow: z.boolean().optional(),
  /** Moves the probe's threshold, along the harmless scores that it was calibrated on. */
  alpha: z.number().positive().lt(1).optional(),
  secrets: z.array(secretSchema).optional(),
  credentials: z.array(credentialSchema).optional(),
  /** Watch the credentials found in system prompts and tool results. True by default. */
  discover: z.boolean().optional(),
  /** A file of further credential formats. */
  formats: z.string().optional(),
  /** Images, audio and files, which no detector reads. They pass by default. */
  attachments: z.enum(['pass', 'refuse']).optional(),
  cift: z
    .strictObject({
      /** `warn` cuts nothing. `block` stops a flagged user turn, and a flagged tool result that is not cut. */
      action: z.enum(['warn', 'block']).optional(),
      /** False blocks a flagged tool result where it would be cut. */
      repair: z.boolean().optional(),
      /** For a flag from an advisory head, such as the shipped probes' for injections that seek no secret. */
      advisory: z.enum(['allow', 'warn', 'sanitize', 'block']).optional(),
    })
    .optional(),
  canary: z
    .strictObject({
      plant: z.boolean().optional(),
      k: z.int().min(1).max(MAX_CANARIES).optional(),
      /** Files from `tripline honey fit`. */
      models: names.optional(),
      action: z.enum(['warn', 'sanitize', 'block']).optional(),
    })
    .optional(),
  secret: z
    .strictObject({
      /** For a secret in text. One in a tool call always blocks. */
      action: z.enum(['warn', 'sanitize', 'block']).optional(),
      /** A file from `tripline calibrate-scan`. */
      calibration: z.string().optional(),
    })
    .optional(),
  nimbus: z
    .strictObject({
      critic: z.string().optional(),
      variant: z.enum(VARIANTS).optional(),
      /** In bits. */
      budget: z.number().positive().optional(),
      /** Shares of the budget. */
      warnAt: share.optional(),
      sanitizeAt: share.optional(),
      windowHours: z.number().positive().optional(),
      /** Bits of one secret, over all of a tenant's principals, that draw a warning. */
      tenantAlert: z.number().positive().optional(),
    })
    .optional(),
  ...guardSettings,
  /** Keep each decision in the store's audit log. */
  audit: z.boolean().optional(),
  auditDays: z.number().positive().optional(),
}

export type Settings = z.infer<z.ZodObject<typeof monitorSettings>>
export type CredentialSetting = z.infer<typeof credentialSchema>
export type Mode = (typeof MODES)[number]

export const NIMBUS_DEFAULTS = {
  variant: 'default',
  budget: 10,
  warnAt: 0.6,
  sanitizeAt: 0.9,
  windowHours: 24,
} as const

/** An option that is passed as undefined must not hide its default. */
export function nimbusSettings({
  nimbus = {},
}: Pick<Settings, 'nimbus'>): Required<Omit<NonNullable<Settings['nimbus']>, 'critic'>> {
  const given = Object.fromEntries(Object.entries(nimbus).filter(([, value]) => value !== undefined))
  const settings = { ...NIMBUS_DEFAULTS, ...given }
  return { tenantAlert: 4 * settings.budget, ...settings }
}
