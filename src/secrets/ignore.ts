import { posix } from 'node:path'
import { lazyPackage } from '../core/lazy.js'

export const picomatch = lazyPackage<typeof import('picomatch')>('picomatch')

/** Discovered secrets that an operator does not want watched. */
export interface IgnoreRules {
  /** Exact values. */
  values?: string[]
  /** Globs for the variable, key, flag or header, in any letter case. */
  names?: string[]
  /** Globs for the file. One that is not absolute may match from any folder down. */
  paths?: string[]
}

export interface SourcedSecret {
  value: string
  name?: string
  /** The path of the file that it was read from. */
  source?: string
}

export function matchesPath(source: string, glob: string): boolean {
  // Resolved first, or `fixtures/../.env` would pass for a fixture.
  const path = posix.normalize(source.replaceAll('\\', '/'))
  const pattern = glob.replace(/^\.\//, '').replace(/\/$/, '/**')
  if (pattern.startsWith('/')) return picomatch().isMatch(path, pattern, { dot: true })
  return picomatch().isMatch(path.replace(/^(?:\.\.\/|\/)+/, ''), `**/${pattern}`, { dot: true })
}

export function isIgnored({ value, name, source }: SourcedSecret, rules: IgnoreRules = {}): boolean {
  const { values = [], names = [], paths = [] } = rules
  return (
    values.includes(value) ||
    names.some((glob) => name && glob && picomatch().isMatch(name, glob, { nocase: true, dot: true, bash: true })) ||
    paths.some((glob) => source && glob && matchesPath(source, glob))
  )
}
