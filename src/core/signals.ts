const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 }

let ownsSignals = false

/** For the command line. As a library, Tripline leaves signals to its host. */
export function takeOverSignals(): void {
  ownsSignals = true
  // A container's first process is not stopped by a signal that it does not handle.
  if (process.pid === 1) exitOnSignals()
}

function exitOnSignals(): () => void {
  const handlers = Object.entries(EXIT_CODES).map(([signal, code]) => [signal, () => process.exit(code)] as const)
  for (const [signal, handler] of handlers) process.on(signal, handler)
  return () => {
    for (const [signal, handler] of handlers) process.off(signal, handler)
  }
}

/**
 * Runs `cleanUp` if the process ends before the returned function is called. Signals are handled only that long,
 * because a handler waits for the event loop, which training holds for minutes.
 */
export function cleanUpOnExit(cleanUp: () => void): () => void {
  process.once('exit', cleanUp)
  const release = ownsSignals ? exitOnSignals() : undefined
  return () => {
    process.off('exit', cleanUp)
    release?.()
  }
}
