import { z } from 'zod'
import { pathOr, schemaFor, secretEntry } from '../core/schema.js'
import { guardFields } from '../guards/settings-schema.js'
import { MAX_CANARIES } from '../honey/canaries.js'
import type { HoneyModel } from '../honey/model.js'
import type { Critic } from '../nimbus/critic.js'
import type { NimbusSettings } from '../nimbus/settings.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import {
  type CanarySettings,
  type CiftSettings,
  type CredentialSetting,
  DETECTORS,
  MODES,
  type MonitorSettings,
  type ScanSettings,
} from './settings.js'

const share = z.number().positive().max(1)
const names = z.array(z.string().min(1))
const action = z.enum(['warn', 'sanitize', 'block'])
const text = z.string().min(1).optional()
const source = { value: text, env: text, file: text }
const isOneOf = (...given: unknown[]): boolean => given.filter(Boolean).length === 1

const credential = schemaFor<CredentialSetting>()(
  secretEntry({
    ...source,
    format: z.string().optional(),
    placeholder: z.string().min(4).optional(),
    tools: names.min(1),
    hosts: names.min(1).optional(),
    paths: names.min(1).optional(),
    arguments: names.min(1).optional(),
    tenant: z.string().optional(),
  }),
)
  .refine(
    ({ value, env, file, format }) => isOneOf(value, env, file, format),
    'expected one of value, env, file and format',
  )
  .refine(
    ({ format, placeholder }) => !(format && placeholder),
    'a placeholder needs a value, env or file to stand for',
  )

const watchedSecret = z.union(
  [
    z.string().min(1),
    secretEntry(source).refine(
      ({ value, env, file }) => isOneOf(value, env, file),
      'expected one of value, env and file',
    ),
  ],
  { error: 'expected a string in quotes, {env: NAME} or {file: PATH}' },
)

const cift = schemaFor<CiftSettings>()(
  z
    .strictObject({
      action: z.enum(['warn', 'block']),
      repair: z.boolean(),
      advisory: z.enum(['allow', 'warn', 'sanitize', 'block']),
    })
    .partial(),
)

const canary = schemaFor<CanarySettings>()(
  z
    .strictObject({
      plant: z.boolean(),
      k: z.int().min(1).max(MAX_CANARIES),
      models: z.array(pathOr<HoneyModel>()),
      action,
    })
    .partial(),
)

const secret = schemaFor<ScanSettings>()(z.strictObject({ action, calibration: z.string() }).partial())

const nimbus = schemaFor<NimbusSettings>()(
  z
    .strictObject({
      critic: pathOr<Critic>(),
      embedder: z.union([z.boolean(), z.string().min(1)]),
      likelihood: z.boolean(),
      variant: z.enum(['default', 'paper']),
      budget: z.number().positive(),
      warnAt: share,
      sanitizeAt: share,
      windowHours: z.number().positive(),
      tenantAlert: z.number().positive(),
    })
    .partial(),
)

/** Strict, because a misspelled setting that is ignored leaves a monitor other than the one intended. */
export const monitorSettingsSchema = schemaFor<MonitorSettings>()(
  z
    .strictObject({
      detectors: z.array(z.enum(DETECTORS)).min(1),
      mode: z.enum(MODES),
      shadow: z.boolean(),
      alpha: z.number().positive().lt(1),
      secrets: z.array(watchedSecret),
      credentials: z.array(credential),
      discover: z.boolean(),
      ignore: z.strictObject({ values: names, names, paths: names }).partial(),
      standIns: z.boolean(),
      formats: pathOr<SecretFormat[]>(),
      attachments: z.enum(['pass', 'refuse']),
      cift,
      canary,
      secret,
      nimbus,
      ...guardFields,
      retries: z.int().min(0).max(10),
      audit: z.boolean(),
      auditDays: z.number().positive(),
    })
    .partial(),
)
