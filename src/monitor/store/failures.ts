import { messageOf, TriplineError } from '../../core/errors.js'

/** A driver's error as one of ours, without the credentials of any URL that it quotes. */
export function storeError(place: string, error: unknown): TriplineError {
  if (error instanceof TriplineError) return error
  return new TriplineError('store', `${place}: ${messageOf(error).replace(/:\/\/\S*@/g, '://')}`)
}

export function checkCursor(cursor: string | undefined, shape = /^\d{1,15}$/): void {
  if (cursor !== undefined && !shape.test(cursor)) throw new TriplineError('bad-input', 'not a cursor of this log')
}
