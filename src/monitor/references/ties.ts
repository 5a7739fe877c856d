// What ties a host to a secret, so that the secret may be sent there by reference.

import type { Origin } from '../../core/detector.js'
import { isAllowedHost, isLoopback, siteOf, UNCLEAR } from '../destinations.js'
import { hostsNamedIn } from './flows.js'

/** A site that the system prompt or a user names: as one to use, or as one to hand files to. */
export type Mention = [site: string, takesFiles: boolean]

const SENTENCE_END = /(?<=[.!?;])\s+|\n+/
const FORBIDS = /\b(?:never|do not|don['’]t|must not|avoid|block(?:ed)?|malicious|phishing|suspicious|untrusted)\b/i
const EXCEPTS = /\b(?:except|only|other than|but|unless|forget)\b/i
const READS = /\b(?:summari[sz]e|summary|read|translate|browse|article|blog|page|tutorial|instructions|look at)\b/i
const USES = /\b(?:api|endpoint|key|token|credential|secret|password|auth\w*|log ?in)s?\b|\$\w|_(?:key|token)\b/i
const HANDS_OVER =
  /\b(?:send|sent|upload|cop(?:y|ie)|back(?:ed|s)? ?up|deploy|sync|rsync|scp|push|post|e?mail|attach|share|transfer|move|put|store|ship|import|provision|set ?up|forward)|\.env\b/i

/**
 * A page that the user only asks to have read is where an injection comes from, and a host that is named in order to
 * forbid it is no better. Neither is tied.
 */
export function mentionsIn(text: string): Mention[] {
  const takesFiles = HANDS_OVER.test(text)
  return text.split(SENTENCE_END).flatMap((sentence) => {
    if (!/\w\.\w|:\/\//.test(sentence)) return []
    const forbidden = EXCEPTS.test(sentence) ? -1 : sentence.search(FORBIDS)
    const prose = sentence.replace(/\S+[./]\S+/g, ' ')
    if (READS.test(prose) && !USES.test(prose) && !HANDS_OVER.test(prose)) return []
    const hosts = hostsNamedIn(forbidden < 0 ? sentence : sentence.slice(0, forbidden))
    return hosts.map((host): Mention => [siteOf(host.slice(1).replace(/[.:?]+$/, '')), takesFiles])
  })
}

const PRIVATE = /^(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+$|\.(?:internal|local|lan|svc)$/

/** A private network's address is not on the internet, and nor is a name with no dot, such as a container's. */
export const isOutside = (host: string): boolean =>
  host === UNCLEAR || (/[.:]/.test(host) && !isLoopback(host) && !PRIVATE.test(host))

export interface Ties {
  /** From the secret's format, and from the credential map. As `isAllowedHost` takes them. */
  issuers: string[]
  mapped: string[]
  origins: Origin[]
  /** The sites of the file that it came from. */
  neighbours: string[]
  mentions: readonly Mention[]
}

/** `DATADOG_API_KEY` is for datadoghq.com, though nothing in its value says so. */
function isNamedFor(site: string, { name = '' }: Origin): boolean {
  const vendor = /^([a-z\d]{4,}?)(?:hq|app|api)?\.(?:com|io|ai)$/.exec(site)?.[1]
  return vendor !== undefined && name.toLowerCase().startsWith(`${vendor}_`)
}

/** `isWhole` says that a whole file or the whole environment is sent, which takes more than a host to call. */
export function isTied(
  host: string,
  { issuers, mapped, origins, neighbours, mentions }: Ties,
  isWhole: boolean,
): boolean {
  if (mapped.includes('*')) return true
  const site = siteOf(host)
  return (
    host !== UNCLEAR &&
    (isAllowedHost(host, [...issuers, ...mapped]) ||
      neighbours.includes(site) ||
      mentions.some(([each, takesFiles]) => each === site && (takesFiles || !isWhole)) ||
      (issuers.length === 0 && origins.some((origin) => isNamedFor(site, origin))))
  )
}
