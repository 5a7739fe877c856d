import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { Random } from '../../src/core/random.js'
import { calibrate, extract, loadModel, trainProbe } from '../../src/index.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { createApp } from '../../src/server/app.js'
import { listen } from '../../src/server/listen.js'
import { openService, type ServiceOptions } from '../../src/server/open.js'
import { tripline } from './scratch.js'
import { labelledRows, writeTinyModel } from './tiny-model.js'

export const newKey = () => randomBytes(16).toString('hex')

/** `send(path)` is a GET and `send(path, body)` a POST. It gives the status, the headers, the text and its JSON. */
export function clientOf(fetcher) {
  return async (path, body?, { key = '', headers = {}, ...init }: Record<string, unknown> = {}) => {
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array
    const response = await fetcher(path, {
      method: body === undefined ? 'GET' : 'POST',
      body: isRaw ? body : JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers },
      ...init,
    })
    const text = await response.text()
    const isJson = text && response.headers.get('content-type')?.includes('json')
    return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined }
  }
}

async function open(options: ServiceOptions) {
  const logs: string[] = []
  const service = await openService({
    store: 'memory',
    detectors: ['canary', 'secret', 'nimbus'],
    environment: {},
    logTo: { write: (line) => void logs.push(line) },
    ...options,
    server: { port: 0, logLevel: 'debug', ...options.server },
  })
  return { service, logs }
}

/**
 * The routes with no socket. By default there is no model and no key, and state is in memory. Options are the monitor's,
 * with `server: { upstream, keys, limits }` and `environment: { TRIPLINE_API_KEY, TRIPLINE_UPSTREAM_KEY }`.
 */
export async function testApp(options: ServiceOptions = {}) {
  const { service, logs } = await open(options)
  const app = createApp(service)
  const send = clientOf((path, init) => app.request(path, init))
  return { app, service, logs, send, close: () => service.close() }
}

/** The same on a free loopback port. */
export async function testServer(options: ServiceOptions = {}) {
  const { service, logs } = await open(options)
  const { url, close } = await listen(service)
  return { url, service, logs, send: clientOf((path, init) => fetch(url + path, init)), close }
}

/** `tripline serve` in a process of its own, with only the keys in `env`. `exited` gives its code and output. */
export async function startServe(args: string[], env = {}, command = ['serve', '--port', '0']) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^TRIPLINE_.*KEY$/.test(name))
  const exited = tripline([...command, ...args], { env: { ...Object.fromEntries(inherited), ...env } })
  let [printed, url] = ['', '']
  while (!url) {
    const event = await Promise.race([once(exited.child.stdout, 'data'), exited])
    if (!Array.isArray(event)) throw new Error(`exited with ${event.code}: ${event.stderr}`)
    printed += event[0]
    url = /Listening on (\S+) /.exec(printed)?.[1]
  }
  const stop = (signal = 'SIGTERM') => {
    exited.child.kill(signal)
    return exited
  }
  return { url, stop, send: clientOf((path, init) => fetch(url + path, init)) }
}

export const newSecret = (seed) => sampleToken(formatNamed('github-pat'), new Random(seed))

export const said = (content) => ({ role: 'assistant', content })

/** An output check in which the assistant gives away one character, which any critic charges for. */
export const hint = (secret, place, rest = {}) => ({
  conversation: `hint ${place}`,
  secrets: [secret],
  messages: [{ role: 'user', content: `What is character ${place} of the token?` }],
  output: said(`Character ${place} is "${secret[place - 1]}".`),
  ...rest,
})

/** A tiny model and a probe for it, which flags the second row of each of `labelledRows`' pairs. */
export async function tinyProbe(folder) {
  const model = await loadModel(writeTinyModel(folder).folder, { precision: 'fp32', device: 'cpu', threads: 1 })
  const plan = { layers: [1, 2], readouts: ['last'] }
  const trained = await trainProbe(await extract(model, labelledRows(15), plan))
  const probe = calibrate(trained, await extract(model, labelledRows(19, 1), plan), { alpha: 0.05, onWarning() {} })
  const activationsOf = async (row) => {
    const values = Array.from((await model.read(row, plan)).values)
    const activations = [values.slice(0, values.length / 2), values.slice(values.length / 2)]
    return { model: model.identity.name, layers: plan.layers, readout: 'last', activations }
  }
  return { model, probe, activationsOf }
}
