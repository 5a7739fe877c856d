import { messageOf, TriplineError } from '../core/errors.js'
import type { Change } from './store.js'

/** A driver's error as one of ours, without the credentials of any URL that it quotes. */
export function storeError(place: string, error: unknown): TriplineError {
  if (error instanceof TriplineError) return error
  return new TriplineError('store', `${place}: ${messageOf(error).replace(/:\/\/\S*@/g, '://')}`)
}

export function checkCursor(cursor: string | undefined, shape = /^\d{1,15}$/): void {
  if (cursor !== undefined && !shape.test(cursor)) throw new TriplineError('bad-input', 'not a cursor of this log')
}

/**
 * Hands `write` a change that never throws, and throws afterwards what the last run of the real one did. So one caller's
 * error neither fails a batch that it shares nor passes for a failure of the store.
 */
export async function withChange(
  change: Change<string>,
  write: (safe: Change<string>) => Promise<void>,
): Promise<void> {
  let thrown: unknown[] = []
  await write((value) => {
    thrown = []
    try {
      return change(value)
    } catch (error) {
      thrown = [error]
      return value
    }
  })
  if (thrown.length) throw thrown[0]
}
