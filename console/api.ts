// The key lives in this variable alone, so a reload forgets it.
let key = ''

export function setKey(value: string): void {
  key = value
}

interface Options {
  method?: string
  body?: object
  signal?: AbortSignal
}

/** Paths are relative, so that the console also works under a proxy's prefix. */
export async function api<T>(path: string, { method = 'GET', body, signal }: Options = {}): Promise<T> {
  const headers = { ...(key && { 'x-api-key': key }), ...(body && { 'content-type': 'application/json' }) }
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), cache: 'no-store', signal }).catch(
    () => {
      throw new Error('The service did not answer.')
    },
  )
  const json = await response.json().catch(() => undefined)
  if (response.ok && json) return json
  if (response.status === 401) throw new Error('The service does not know that key.')
  throw new Error(`The service answered ${response.status}: ${json?.error?.message ?? 'no reason given'}.`)
}
