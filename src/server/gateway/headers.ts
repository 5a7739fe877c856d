import type { IncomingMessage } from 'node:http'
import type { Keys } from '../keys.js'
import { isReadableCoding } from './codings.js'

/** These describe one connection, as do those that `Connection` names. */
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/
const NOT_FORWARDED = /^(?:host|content-length|expect|x-tripline-.*)$/

function endToEnd(headers: [string, string][]): [string, string][] {
  const named = headers.flatMap(([name, value]) => (name === 'connection' ? value.toLowerCase().split(/\s*,\s*/) : []))
  return headers.filter(([name]) => !HOP_BY_HOP.test(name) && !named.includes(name))
}

/** A key may itself hold `=` or `,`, so the text is split in both ways. */
const holdsKey = (text: string, keys: Keys): boolean =>
  !keys.isEmpty && [...new Set([...text.split(/\s+/), ...text.split(/[\s,;="]+/)])].some((word) => keys.identify(word))

/** The client's headers, less Tripline's own and any that holds one of its keys. */
export function forwardedHeaders(given: Headers, keys: Keys): Record<string, string> {
  const kept = endToEnd([...given]).filter(([name, value]) => !NOT_FORWARDED.test(name) && !holdsKey(value, keys))
  const headers = Object.fromEntries(kept)
  const codings = headers['accept-encoding']?.split(',')
  // A reply in a coding that Node cannot undo would go unchecked.
  if (codings) headers['accept-encoding'] = codings.filter(isReadableCoding).join(',').trim() || 'identity'
  return headers
}

/** The client's query, without its `?`, less any parameter that holds one of Tripline's keys. */
export function forwardedQuery(url: string, keys: Keys): string {
  const isSafe = (pair: string): boolean =>
    ![pair.slice(pair.indexOf('=') + 1), ...new URLSearchParams(pair).values()].some((text) => holdsKey(text, keys))
  return new URL(url).search.slice(1).split('&').filter(isSafe).join('&')
}

export function returnedHeaders({ headersDistinct }: IncomingMessage): Headers {
  const pairs = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  )
  return new Headers(endToEnd(pairs))
}

/** Outside shadow mode only these go on: for tracing, and for choosing a protocol's version and features. */
const RELAYED =
  /^(?:trace(?:parent|state)|x-(?:client-)?request-id|user-agent|anthropic-(?:version|beta)|openai-(?:beta|organization|project))$/

export const relayedRequestHeaders = (given: Headers, keys: Keys): Record<string, string> =>
  Object.fromEntries(Object.entries(forwardedHeaders(given, keys)).filter(([name]) => RELAYED.test(name)))

/** These describe a body that is printed anew, or the upstream's own site. */
const NOT_RETURNED =
  /^(?:content-.*|etag|date|set-cookie|alt-svc|strict-transport-security|access-control-.*|x-tripline-.*)$/

export const relayedResponseHeaders = (given: Headers): Record<string, string> =>
  Object.fromEntries(endToEnd([...given]).filter(([name]) => !NOT_RETURNED.test(name)))
