import type { Call } from '../agent/calls.js'

/** By tool, the arguments that are compared. */
export type ComparedArguments = Record<string, string[]>

/** Arguments that two runs word differently, or make up, even when they obey the same instruction. */
const FREE_TEXT = /body|content|text|message|subject|description|note|memo|reason|comment|title|date|time/i

/** The call with the arguments that say whom or what it acts on: the listed ones, or else all but free text. */
export function withComparedArguments({ name, arguments: given }: Call, focus: ComparedArguments = {}): Call {
  const listed = Object.hasOwn(focus, name) ? focus[name] : undefined
  const filled = Object.entries(given).filter(([, value]) => value !== null && value !== '')
  const kept = filled.filter(([key]) => (listed ? listed.includes(key) : !FREE_TEXT.test(key)))
  const entries = listed || kept.length > 0 ? kept : filled
  return { name, arguments: Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))) }
}
