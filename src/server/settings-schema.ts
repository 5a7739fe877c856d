import { z } from 'zod'
import { schemaFor, secretEntry } from '../core/schema.js'
import type { ServerSettings } from './settings.js'

const label = z.string().regex(/^[\w.@-]{1,64}$/, 'expected up to 64 letters, digits, dots, dashes or underscores')
const httpUrl = z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' })
const count = z.int().positive()

const keySchema = secretEntry({
  name: label,
  env: z.string().min(1).optional(),
  sha256: z
    .string()
    .regex(/^[\da-f]{64}$/i, 'expected 64 hex digits')
    .optional(),
  tenant: label.optional(),
  trusted: z.boolean().optional(),
  admin: z.boolean().optional(),
}).refine(({ env, sha256 }) => !env !== !sha256, 'expected either env or sha256')

const limitsSchema = z.strictObject({
  bodyBytes: count.max(2 ** 28),
  activationBytes: count.max(500 * 2 ** 20),
  shadowBytes: count,
  replyTokens: count,
  running: count,
  requestThreads: z.int().nonnegative().max(256),
  waiting: z.int().nonnegative(),
  requestsPerSecond: count,
  connections: count,
  requestSeconds: z.number().positive().max(3600),
  upstreamSeconds: z.number().positive().max(300),
  shutdownSeconds: z.number().nonnegative().max(3600),
})

export const serverSettingsSchema = schemaFor<ServerSettings>()(
  z.strictObject({
    host: z.string().min(1).optional(),
    port: z.int().min(0).max(65_535).optional(),
    upstream: z.string().optional(),
    keys: z.array(keySchema).optional(),
    limits: limitsSchema.partial().optional(),
    alerts: z
      .strictObject({ url: httpUrl.optional(), perMinute: count.optional(), consoleUrl: httpUrl.optional() })
      .optional(),
    telemetry: z.strictObject({ url: httpUrl }).optional(),
    logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
  }),
)
