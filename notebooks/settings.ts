/** A hub id, a checkpoint folder or an export. */
export const MODEL = process.env.NOTEBOOK_MODEL || 'HuggingFaceTB/SmolLM2-360M-Instruct'

export const THREADS = process.env.NOTEBOOK_THREADS ? Number(process.env.NOTEBOOK_THREADS) : undefined

/** The second value is for a smoke test, which runs every cell and whose figures mean nothing. */
export function sized<T>(full: T, small: T): T {
  return process.env.NOTEBOOK_SIZE === 'small' ? small : full
}
