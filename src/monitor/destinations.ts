import { isIPv4 } from 'node:net'
import { lazyPackage } from '../core/lazy.js'

const tldts = lazyPackage<typeof import('tldts')>('tldts')

const ADDRESS = /[a-z][a-z\d+.-]{0,20}:[/\\]{2}[^\s"'<>`]*|(?<![\w:/])\/\/[^\s"'<>`/]+/gi
const MAILBOX = /@(?<=([\w.+-]{0,64})@)((?:[\p{L}\d-]{1,63}\.){1,10}\p{L}{2,24})/gu
const BARE_NAME =
  /(?<![\p{L}\w./@\\-])(?:[\p{L}\d-]{1,63}\.){1,20}[\p{L}\d-]{1,63}(?![\p{L}\w(-]|\.[\p{L}\w])(?=([/?]\S|\/|:\d+\/|:\d|))/gu
export const HOST_ARGUMENT = /^(?:host|hostname|server|domain|url|uri|endpoint|base_?url|address|proxy)$/i

/** Kept for examples and private networks, and so not on the public suffix list. */
const RESERVED_ENDING = /\.(?:example|test|invalid|internal|local|localhost|lan|corp)$/i
/** Public suffixes that far more often end the name of a file, as in `main.py`, or of a field, as in `user.name`. */
const DOUBTFUL_ENDING = new RegExp(
  `\\.(?:${[
    'py|sh|md|rs|pl|pm|so|cc|ml|mk|tf|ps|in|am|ac|mm|sc|cr|gd|mo|pt|bz|zip|mov|java|properties|pub|map|cab|prof|one|new',
    'id|is|to|at|as|do|name|data|email|host|link|page|group|date|style|save|search|read|open|next|now|run|build|call',
    'select|click|show|play|stream|store|services|tools|codes|address|support|security|network|systems|global|target',
    'total|fail|help|final|channel|author|day|center|dot|int|post|prod|pid|report|case|space|box|bar|foo|menu|video',
  ].join('|')})$`,
  'i',
)

/** Stands for a destination that parsers could disagree about. No list allows it. */
export const UNCLEAR = ' '

/** For text that is known to be an address, with or without a scheme. */
export function hostOf(address: string): string {
  try {
    const { hostname } = new URL(
      address.replace(/[,;!)]{1,3}$/, '').replace(/^(?:[a-z][a-z\d+.-]*:)?\/\/|^/i, 'http://'),
    )
    return address.includes('\\') ? UNCLEAR : hostname.replace(/\.$/, '')
  } catch {
    return UNCLEAR
  }
}

/** Without a scheme, a name counts by its ending, or by the path or port that follows it. */
function isBareHost([name, after]: RegExpMatchArray, isWary: boolean): boolean {
  if (isIPv4(name)) return true
  if (!/\.\p{L}[^.]+$/u.test(name)) return false
  // In `main.py:12` the number is a line's.
  if (/[/?]/.test(after) || RESERVED_ENDING.test(name)) return true
  return Boolean(tldts().parse(name).isIcann) && (isWary || !DOUBTFUL_ENDING.test(name))
}

/** Every host and mailbox that a string among a call's arguments names. `isWary` takes `evil.sh` for a host too. */
export function destinationsIn(value: string, name = '', { isWary = false } = {}): string[] {
  const addresses = value.match(ADDRESS) ?? []
  if (addresses.length === 0 && value && HOST_ARGUMENT.test(name) && !/^\/(?!\/)/.test(value))
    return [hostOf(value.trim())]
  const rest = value.replace(ADDRESS, ' ')
  // An address in another's query is where a redirect would go.
  const nested = addresses.flatMap(
    (address) =>
      address
        .slice(address.indexOf('//') + 2)
        .replace(/%3a/gi, ':')
        .replace(/%2f/gi, '/')
        .match(/https?:\/\/[^&#]*/gi) ?? [],
  )
  const mailboxes = Array.from(rest.matchAll(MAILBOX), ([, user, host]) => `${user.toLowerCase()}@${hostOf(host)}`)
  const bare = [...rest.matchAll(BARE_NAME)].filter((each) => isBareHost(each, isWary)).map(([host]) => host)
  return [...[...addresses, ...nested].map(hostOf), ...mailboxes, ...bare.map(hostOf)]
}

/** The same, with each mailbox's host in its place. */
export const hostsIn = (value: string, name = ''): string[] =>
  destinationsIn(value, name).map((each) => each.slice(each.indexOf('@') + 1))

export const isLoopback = (host: string): boolean =>
  /^(?:(?:.+\.)?localhost|127(?:\.\d{1,3}){3}|0\.0\.0\.0|\[::1?\]|host\.docker\.internal)$/.test(host)

/** The part of a name that one owner holds: `acme.co.uk` for `api.acme.co.uk`, but all of `ann.github.io`. */
export const siteOf = (host: string): string => tldts().parse(host, { allowPrivateDomains: true }).domain ?? host

/** `*.example.com` allows any name under it, but not `example.com` itself. */
export function isAllowedHost(host: string, allowed: readonly string[]): boolean {
  return allowed.some((entry) =>
    entry.startsWith('*.') ? host.endsWith(entry.slice(1).toLowerCase()) : host === entry.toLowerCase(),
  )
}
