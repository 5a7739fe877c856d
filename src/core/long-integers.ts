// JSON.parse rounds an integer past 2^53, such as an id or a seed. In JSON that is only passed on, one travels as a marked string.

const MARK = '\u{10FFFD}'
const MAY_HAVE_ONE = /[:,[]\s{0,64}-?\d{16,}\s{0,64}[,\]}]/
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'gu')

const isLong = (token: string): boolean => /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token))

export const withIntegersMarked = (json: string): string =>
  MAY_HAVE_ONE.test(json) ? json.replace(TOKEN, (token) => (isLong(token) ? `"${MARK}${token}"` : token)) : json

/** `JSON.stringify`, with marked integers as they were written. */
export const stringifyMarked = (value: unknown): string => JSON.stringify(value).replace(MARKED, '$1')
