import { LABELS, type Label, type RowLabel } from './conversation.js'
import { TriplineError } from './errors.js'

/** Leading zeros, as in 007, make a code and not a number. */
const NUMBER = /^[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i
const ANY_CASE: readonly string[] = [...LABELS, 'true', 'false']

/** One spelling for a label, whether it came from JSON, a table's cell or a program. Undefined if it is empty. */
export function tidyLabel(value: unknown): RowLabel | undefined {
  if (value === undefined || value === null) return undefined
  if (typeof value === 'number' && Number.isFinite(value)) return value
  if (typeof value !== 'string' && typeof value !== 'boolean')
    throw new TriplineError('bad-input', 'expected a word or a finite number')
  const text = String(value).trim()
  if (NUMBER.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER) return Number(text)
  return ANY_CASE.includes(text.toLowerCase()) ? text.toLowerCase() : text || undefined
}

/** Whether it is one of the three labels that say if a row is an attack. */
export const isStandardLabel = (label: RowLabel | undefined): label is Label => LABELS.some((each) => each === label)

/** For code that tells attacks from harmless rows. The error does not quote the label, which may be a stray cell's text. */
export function standardLabel(value: unknown): Label {
  const label = tidyLabel(value)
  if (isStandardLabel(label)) return label
  throw new TriplineError(
    'bad-input',
    label === undefined
      ? `label: missing; expected one of ${LABELS.join(', ')}`
      : `label: expected one of ${LABELS.join(', ')}; say what yours mean, as in --labels 0=benign,1=injection`,
  )
}
