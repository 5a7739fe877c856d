import { TriplineError } from './errors.js'

/** A misspelt option that was ignored would quietly make it another experiment. */
export function refuseUnknownOptions(options: object, known: readonly string[], caller: string): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name))
  if (unknown !== undefined)
    throw new TriplineError('bad-input', `${caller} has no option ${unknown}; it takes ${known.join(', ')}`)
}
