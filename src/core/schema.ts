import { z } from 'zod'

/** With every optional field required, so that comparing two types also finds an optional field that one lacks. */
type Complete<T> = T extends string ? T : T extends object ? { [Key in keyof T]-?: Complete<T[Key]> } : T

type Same<A, B> = [A, B, Complete<A>, Complete<B>] extends [B, A, Complete<B>, Complete<A>] ? unknown : never

/**
 * Ties a schema to a hand-written type. `schemaFor<T>()(schema)` compiles only while the two have the same fields with
 * the same values, at every depth.
 */
export function schemaFor<T>(): <Schema extends z.ZodType>(schema: Schema & Same<T, z.output<Schema>>) => Schema {
  return (schema) => schema
}

/** A strict object whose error quotes no unknown key: YAML makes one of an unquoted secret with a colon or a comma. */
export function secretEntry<Shape extends z.ZodRawShape>(shape: Shape): ReturnType<typeof z.strictObject<Shape>> {
  const cause = `has a key that is none of ${Object.keys(shape).join(', ')}; check its spelling, and put values in quotes`
  return z.strictObject(shape, { error: ({ code }) => (code === 'unrecognized_keys' ? cause : undefined) })
}

/** A file's path, or what such a file holds. Whatever loads it checks it. */
export function pathOr<T extends object>(): z.ZodCustom<string | T, string | T> {
  return z.custom<string | T>(
    (value) => Boolean(value) && ['string', 'object'].includes(typeof value),
    'expected a path',
  )
}
