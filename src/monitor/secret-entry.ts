import { z } from 'zod'

/** A strict object whose error quotes no unknown key: YAML makes one of an unquoted secret with a colon or a comma. */
export function secretEntry<Shape extends z.ZodRawShape>(shape: Shape): ReturnType<typeof z.strictObject<Shape>> {
  const cause = `has a key that is none of ${Object.keys(shape).join(', ')}; check its spelling, and put values in quotes`
  return z.strictObject(shape, { error: ({ code }) => (code === 'unrecognized_keys' ? cause : undefined) })
}
