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

/**
 * The stricter test, for a secret: `/var/www/.env` is not the `.env` that was read, unless `/var/www` is among the
 * folders that may be the working directory.
 */
export function isKnownAs(a: string, b: string, folders: readonly string[] = []): boolean {
  const isSame = (one: string, other: string): boolean =>
    one === other || one.replace(HOME, '~') === other || one === other.replace(HOME, '~')
  const [absolute, relative] = isAbsolute(a) ? [a, b] : [b, a]
  return (
    isSame(a, b) || (!isAbsolute(relative) && folders.some((folder) => isSame(posix.join(folder, relative), absolute)))
  )
}

const HOME = /^\/(?:home\/[^/]+|Users\/[^/]+|root)(?=\/)/
/** Its path may have spaces. */
const STATED_FOLDER = /(?:directory|cwd|workspace|folder)\W{1,8}?((?:[/~]|[A-Z]:)[^\n<>"'`()]*)/gi
const PATH = /(?<![\w:/\\.~-])(?:[A-Za-z]:[/\\]|[~.]{0,2}\/?)[\w.@-]+(?:[/\\][\w.@-]+)*/g
const FOLDER_IN_CALL = /(?:\bcd\s+\\?["']?|"(?:cwd|workdir|working_?dir(?:ectory)?)":\s*")([/~][^\s"'\\;&|]*)/gi

/** The words of a text that may be paths. */
export const filesNamedIn = (text: string): string[] => [
  ...new Set(
    (text.match(PATH) ?? [])
      .map((word) => word.replace(/\.+$/, ''))
      .flatMap((word) => (/[./\\]|file$/.test(word) ? resolvePath('', word) : [])),
  ),
]

/** Folders that the operator or the user states, that `pwd` prints, or that a call runs in while it reads a secret. */
export function foldersIn(stated: readonly string[], printed: readonly string[], calls: readonly string[]): string[] {
  const changed = calls.flatMap((call) => Array.from(call.matchAll(FOLDER_IN_CALL), ([, folder]) => folder))
  const paths = [...stated, ...printed.filter((text) => /^\S{1,256}\s*$/.test(text)), ...changed].flatMap(filesNamedIn)
  const spaced = stated.flatMap((text) =>
    Array.from(text.matchAll(STATED_FOLDER), ([, path]) => resolvePath('', path.trim())),
  )
  return [...paths, ...spaced].filter(isAbsolute)
}
