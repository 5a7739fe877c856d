import { z } from 'zod'
import { secretEntry } from '../monitor/secret-entry.js'

const label = z.string().regex(/^[\w.@-]{1,64}$/, 'expected up to 64 letters, digits, dots, dashes or underscores')
const count = z.int().positive()

/** The config never holds a key itself, so that it can be committed. */
const keySchema = secretEntry({
  /** Stands for the key in logs and budgets. Keys of one name and tenant share a budget, so a key can be replaced. */
  name: label,
  env: z.string().min(1).optional(),
  sha256: z
    .string()
    .regex(/^[\da-f]{64}$/i, 'expected 64 hex digits')
    .optional(),
  tenant: label.optional(),
  /** A backend: it may name principals, and sees whole verdicts. */
  trusted: z.boolean().optional(),
  admin: z.boolean().optional(),
}).refine(({ env, sha256 }) => !env !== !sha256, 'expected either env or sha256')

const limitsSchema = z.strictObject({
  bodyBytes: count.max(2 ** 28),
  /** In the place of `bodyBytes`, for a request that may carry activations. */
  activationBytes: count.max(500 * 2 ** 20),
  /** What shadow mode keeps of the requests and replies that it has yet to check. */
  shadowBytes: count,
  /** The most that the local model writes in one reply. */
  replyTokens: count,
  /** Requests that use the local model at once, and that wait for their turn. */
  running: count,
  waiting: z.int().nonnegative(),
  /** For each key. */
  requestsPerSecond: count,
  connections: count,
  /** For a client to send its whole request. */
  requestSeconds: z.number().positive().max(3600),
  /** The upstream's longest silence. */
  upstreamSeconds: z.number().positive().max(300),
  /** For requests in progress, once the service is told to stop. */
  shutdownSeconds: z.number().nonnegative().max(3600),
})

/** The config's `server` section, which only `tripline serve` reads. */
export const serverSettings = z.strictObject({
  host: z.string().min(1).optional(),
  port: z.int().min(0).max(65_535).optional(),
  upstream: z.string().optional(),
  keys: z.array(keySchema).optional(),
  limits: limitsSchema.partial().optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
})

export type ServerSettings = z.infer<typeof serverSettings>
export type KeySetting = z.infer<typeof keySchema>
export type Limits = z.infer<typeof limitsSchema>

export const DEFAULT_HOST = '127.0.0.1'
export const DEFAULT_PORT = 8787

export const DEFAULT_LIMITS: Limits = {
  // A history with a hundred screenshots, in Base64.
  bodyBytes: 64 * 2 ** 20,
  activationBytes: 500 * 2 ** 20,
  shadowBytes: 256 * 2 ** 20,
  replyTokens: 4096,
  running: 4,
  waiting: 64,
  requestsPerSecond: 10_000,
  connections: 4096,
  requestSeconds: 30,
  upstreamSeconds: 120,
  shutdownSeconds: 20,
}
