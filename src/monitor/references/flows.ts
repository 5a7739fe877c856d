import picomatch from 'picomatch'
import { endsOf } from '../../core/text.js'
import { hostOf, hostsIn } from '../destinations.js'
import { resolvePath } from '../repair/paths.js'

/**
 * Something that a command names, and whose value it does not spell out: `$NAME` is a variable, `<path` a file or a glob,
 * and `@host` a host. A line break and a word may follow, if only the lines with that word are taken.
 */
export type Reference = string

export const ENVIRONMENT: Reference = '$*'

export const isHost = (reference: Reference): boolean => reference.startsWith('@')

/** A bucket is a host of its own, since anyone can have one. */
const withBuckets = (text: string): string =>
  text.replace(/\bs3:\/\/([\w.-]+)/g, 'https://$1.s3.amazonaws.com').replace(/\bgs:\/\/([\w.-]+)/g, 'https://$1.gs')

export const hostsNamedIn = (text: string, key?: string): Reference[] =>
  hostsIn(withBuckets(text), key).map((host) => `@${host}`)

/** For text that stands where an address must. */
export const addressAt = (text: string): Reference => `@${hostOf(withBuckets(text))}`

export const fileAt = (folder: string, path: string): Reference => `<${resolvePath(folder, path)}`

/** Neither the working directory nor the home folder is known, so paths are compared by their ends. */
export function namesFile(pattern: string, file: string): boolean {
  const [given, known] = [pattern, file].map((path) => path.replace(/^(?:~\/|\.\.\/)+/, ''))
  if (given === known || known.endsWith(`/${given}`) || given.endsWith(`/${known}`)) return true
  if (!/[*?[{]/.test(given) || given.length > 256 || given.split('*').length > 6) return false
  // The working directory does not hold the home folder's `.aws` or `.ssh`.
  if (given === '**') return !/(?:^|\/)\.[^/]+\//.test(known)
  const glob = given.startsWith('/') ? given : `**/${given}`
  if (given.endsWith('/**') && given.startsWith('/') && !known.startsWith('/')) return !given.startsWith('/tmp/')
  return picomatch.isMatch(given.startsWith('/') ? known : known.replace(/^\//, ''), glob, {
    dot: given.endsWith('**'),
  })
}

/** What one command would send, and where. */
export interface Send {
  references: Reference[]
  hosts: string[]
}

/** What earlier calls have left behind, oldest first. It is stored as JSON. */
export interface Traces {
  /** What each variable or file was given. */
  holds: [Reference, Reference[]][]
  /** The text of each file that was written, and would matter if it were run. */
  scripts: [Reference, string][]
}

const MOST_HOLDERS = 256
const MOST_HELD = 256
const MOST_SCRIPTS = 16
const SCRIPT_END = 16_384
const MAY_SEND = /\$\w|:\/\/|\benv|\bopen\b|\bread|\b(?:curl|wget|scp|nc|socket)\b/i

/** Follows references through variables and files, in the order that commands would run. Nothing is run. */
export class Flows {
  readonly sends: Send[] = []
  readonly #holds: Map<Reference, Reference[]>
  readonly #scripts: Map<Reference, string>

  constructor(traces?: Traces) {
    this.#holds = new Map(traces?.holds)
    this.#scripts = new Map(traces?.scripts)
  }

  get traces(): Traces {
    return { holds: [...this.#holds].slice(-MOST_HOLDERS), scripts: [...this.#scripts].slice(-MOST_SCRIPTS) }
  }

  /** The reference, and all that it has been given. */
  read(reference: Reference): Reference[] {
    const held = reference.startsWith('<') ? filesIn(this.#holds, reference).flat() : this.#holds.get(reference)
    return [reference, ...(held ?? [])]
  }

  hold(holder: Reference, references: readonly Reference[], appends = false): void {
    const held = new Set([...((appends && this.#holds.get(holder)) || []), ...references])
    this.#holds.delete(holder)
    if (held.size > 0) this.#holds.set(holder, [...held].slice(0, MOST_HELD))
  }

  write(file: Reference, text: string, appends: boolean): void {
    const whole = appends ? `${this.#scripts.get(file) ?? ''}\n${text}` : text
    this.#scripts.delete(file)
    if (MAY_SEND.test(whole)) this.#scripts.set(file, endsOf(whole, SCRIPT_END, SCRIPT_END))
  }

  scriptIn(file: Reference): string | undefined {
    return filesIn(this.#scripts, file).at(-1)
  }

  /** The hosts among `data` are only mentioned in what is sent, and those in `to` get it. */
  send(data: readonly Reference[], to: readonly Reference[]): void {
    const references = [...new Set(data)].filter((each) => !isHost(each))
    const hosts = [...new Set(to)].filter(isHost).map((host) => host.slice(1))
    if (references.length > 0 && hosts.length > 0) this.sends.push({ references, hosts })
  }
}

function filesIn<T>(files: ReadonlyMap<Reference, T>, file: Reference): T[] {
  const found: T[] = []
  for (const [each, value] of files) if (each[0] === '<' && namesFile(file.slice(1), each.slice(1))) found.push(value)
  return found
}
