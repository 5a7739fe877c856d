import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)

/** A package that loads on the first call, for code that must stay synchronous. Async code uses `import()`. */
export function lazyPackage<Package>(name: string): () => Package {
  let loaded: Package | undefined
  return () => (loaded ??= require(name))
}

/** A value that is made on the first call. */
export function lazy<T>(make: () => T): () => T {
  let made: T | undefined
  return () => (made ??= make())
}
