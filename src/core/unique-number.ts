import { threadId } from 'node:worker_threads'

let next = threadId * 2 ** 36

/** One that no thread of this process has had before. */
export const uniqueNumber = (): number => next++
