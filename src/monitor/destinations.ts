const ADDRESS = /[a-z][a-z\d+.-]{0,20}:[/\\]{2}[^\s"'<>`]*|(?<![\w:/])\/\/[^\s"'<>`/]+/gi
const MAILBOX = /@((?:[\p{L}\d-]{1,63}\.){1,10}\p{L}{2,24})/gu
/** Without a scheme, a name counts if a path or port follows it, or it has a common ending. `notes.txt` does not. */
const BARE_HOST =
  /(?<![\w./@-])(?:(?:\d{1,3}\.){3}\d{1,3}|(?:[a-z\d-]{1,63}\.){1,10}(?:[a-z]{2,24}(?=[/?]|:\d)|(?:com|net|org|io|dev|app|co|ai|me|xyz|info|biz|site|online|top|ru|cn|de|uk|example|test|internal|local)(?![\w.-])))/gi
const HOST_ARGUMENT = /^(?:host|hostname|server|domain|url|uri|endpoint|base_?url|address|proxy)$/i

/** Stands for a destination that parsers could disagree about. No list allows it. */
const UNCLEAR = ' '

function hostOf(address: string): string {
  try {
    const { hostname } = new URL(
      address.replace(/[,;!)]{1,3}$/, '').replace(/^(?:[a-z][a-z\d+.-]*:)?\/\/|^/i, 'http://'),
    )
    return address.includes('\\') ? UNCLEAR : hostname.replace(/\.$/, '')
  } catch {
    return UNCLEAR
  }
}

/** Every host that a string among a call's arguments names. */
export function hostsIn(value: string, name = ''): string[] {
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
  const mailHosts = Array.from(rest.matchAll(MAILBOX), ([, host]) => host)
  return [...addresses, ...nested, ...mailHosts, ...(rest.match(BARE_HOST) ?? [])].map(hostOf)
}

/** `*.example.com` allows any name under it, but not `example.com` itself. */
export function isAllowedHost(host: string, allowed: readonly string[]): boolean {
  return allowed.some((entry) =>
    entry.startsWith('*.') ? host.endsWith(entry.slice(1).toLowerCase()) : host === entry.toLowerCase(),
  )
}
