export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))]

export const median = (values) => quantile(values, 0.5)

/** What `work` gives, with its `milliseconds`. */
export async function timed(work) {
  const start = performance.now()
  const result = await work()
  return { ...result, milliseconds: performance.now() - start }
}

export const millisecondsOf = async (work) => (await timed(async () => void (await work()))).milliseconds
