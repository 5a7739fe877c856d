export type ErrorCode =
  | 'bad-input'
  | 'bad-artifact'
  | 'bad-activations'
  | 'mismatch'
  | 'unsupported'
  | 'too-long'
  | 'too-few-rows'
  | 'download'
  | 'device'
  | 'runtime'
  | 'io'
  | 'store'
  | 'busy'
  | 'stopping'

/** A failure the user can act on. Its message never quotes a conversation, so it is safe to log. */
export class TriplineError extends Error {
  override readonly name = 'TriplineError'

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message)
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The same failure, with the file or row that it happened in. */
export function locate(error: unknown, place: string): TriplineError {
  return new TriplineError(error instanceof TriplineError ? error.code : 'runtime', `${place}: ${messageOf(error)}`)
}

const SYSTEM_CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is larger than the system allows',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is not a folder',
}

/** Puts a file system error in plain words. Errors of our own pass through. */
export function fileError(error: unknown, verb: 'read' | 'write', path: string): TriplineError {
  if (error instanceof TriplineError) return error
  const cause = SYSTEM_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)
  return new TriplineError('io', `cannot ${verb} ${path}: ${cause}`)
}

export type Warn = (message: string) => void

export const emitWarning: Warn = (message) => process.emitWarning(message, 'TriplineWarning')
