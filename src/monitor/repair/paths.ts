import { posix } from 'node:path'

const isAbsolute = (path: string): boolean => /^(?:[/~]|[A-Za-z]:\/)/.test(path)

/** `folder` is where the call says that it runs, which is empty for the agent's own working directory. */
export function resolvePath(folder: string, given: string): string {
  const path = given.replace(/^file:\/\//, '').replaceAll('\\', '/')
  return isAbsolute(path) ? posix.normalize(path) : posix.join(folder, path)
}

/** The working directory is unknown, so a relative path is taken for any absolute one that ends in it. */
export function isSameFile(a: string, b: string): boolean {
  if (isAbsolute(a) === isAbsolute(b)) return a === b
  return isAbsolute(a) ? a.endsWith(`/${b}`) : b.endsWith(`/${a}`)
}
