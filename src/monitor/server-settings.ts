import { z } from 'zod'

/** The config's `server` section, which only `tripline serve` reads. */
export const serverSettings = z.strictObject({
  host: z.string().optional(),
  port: z.int().min(0).max(65_535).optional(),
  upstream: z.string().optional(),
})
