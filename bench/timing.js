import { readdirSync, readFileSync } from 'node:fs'

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))]

export const median = (values) => quantile(values, 0.5)

/** What `work` gives, with its `milliseconds`. */
export async function timed(work) {
  const start = performance.now()
  const result = await work()
  return { ...result, milliseconds: performance.now() - start }
}

/** Of a process and its children, such as a model's. It works on Linux only. */
function cpuMilliseconds(pid = process.pid) {
  const ofThread = (id) => {
    const read = (name) => readFileSync(`/proc/${pid}/task/${id}/${name}`, 'utf8').match(/\d+/g) ?? []
    return read('children').reduce((sum, child) => sum + cpuMilliseconds(child), read('schedstat')[0] / 1e6)
  }
  return readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0)
}

/** Likewise, with the `cpu` milliseconds too. */
export async function timedWithCpu(work) {
  const used = cpuMilliseconds()
  return { ...(await timed(work)), cpu: cpuMilliseconds() - used }
}

export const millisecondsOf = async (work) => (await timed(async () => void (await work()))).milliseconds
