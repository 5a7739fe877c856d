// Times the service: supplied activations in the library and through HTTP, a reply's checks, /healthz during inference,
// and memory over a long run. The client runs in this process, and the service in another.

import { mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { saveProbe } from '../dist/cift/probe-file.js'
import { loadProbe } from '../dist/cift/shipped.js'
import { range } from '../dist/core/collections.js'
import { bytesOf } from '../dist/core/floats.js'
import { Random } from '../dist/core/random.js'
import { encodeSafetensorsHeader } from '../dist/core/safetensors.js'
import { resolveReadPlan } from '../dist/model/readouts.js'
import { createMonitor } from '../dist/monitor/create.js'
import { DETAILED_FORMATS } from '../dist/secrets/formats/builtin.js'
import { sampleToken } from '../dist/secrets/formats/sample.js'
import { generateHarmless } from '../studies/scan/harmless.js'
import { startService } from './service.js'
import { millisecondsOf, quantile } from './timing.js'

const CONNECTIONS = 32
const text = { type: 'string' }
const { values: given } = parseArgs({ options: { only: text, seconds: text, checks: text, layers: text } })
const [seconds, checks] = [given.seconds ?? 10, given.checks ?? 100_000].map(Number)
const folder = mkdtempSync(join(tmpdir(), 'tripline-bench-'))
const random = new Random(0)

// Random weights cost what trained ones do. The size is the default model's last quarter, at the last token.
const { screen, segments, ...shipped } = await loadProbe()
const plan = resolveReadPlan({ layers: given.layers ?? 'last-quarter', readouts: ['last'] }, shipped.model)
const { layers } = plan
const noise = (length) => Float32Array.from({ length }, () => random.normal())
const weights = noise(layers.length * shipped.model.hidden).map((value) => value / 1000)
const head = { name: 'bench', kind: 'linear', layers, readouts: ['last'], bias: -5, weights }
const calibrations = shipped.calibrations.map(({ channels, heads: [first], ...own }) => ({ ...own, heads: [first] }))
const probe = { ...shipped, ...plan, tokenLayers: [], heads: [head], calibrations }
await saveProbe(join(folder, 'probe.json'), probe)

const states = layers.map(() => noise(probe.model.hidden))
const about = { model: probe.model.name, layers, readout: 'last' }
const supplied = { ...about, activations: states.map((state) => Array.from(state)) }
const tensor = { name: 'activations', dtype: 'F32', shape: [layers.length, probe.model.hidden] }
const { dtype, shape } = tensor
const packed = { ...about, activations: { dtype, shape, data: Buffer.concat(states.map(bytesOf)).toString('base64') } }
const file = Buffer.concat([
  encodeSafetensorsHeader([tensor], { ...about, layers: `${layers}` }),
  ...states.map(bytesOf),
])

const secrets = DETAILED_FORMATS.map((format) => sampleToken(format, random))
  .filter(({ length }) => length < 100)
  .slice(0, 10)
const rows = await generateHarmless({ seed: 0, rows: 500 })
const anyText = rows.map((row) => row.text)
const prose = rows.filter(({ kind }) => kind === 'prose').map((row) => row.text)
const turnOf = (index, replies, characters) => ({
  principal: `user ${index % 1000}`,
  conversation: `conversation ${index}`,
  secrets,
  messages: [{ role: 'user', content: `Can you tell me more about item ${index}?` }],
  output: { role: 'assistant', content: replies[index % replies.length].slice(0, characters) },
})

function spread(times) {
  const at = (share) => quantile(times, share).toFixed(2)
  return `median ${at(0.5)} ms, 99th percentile ${at(0.99)}, worst ${at(1)}, of ${times.length}`
}

/** The first fifth warms up, and is left out. */
async function inLibrary(options, count, check) {
  const monitor = await createMonitor(options)
  const times = []
  for (const index of range(0, 1.25 * count)) times.push(await millisecondsOf(() => check(monitor, index)))
  await monitor.close()
  return spread(times.slice(-count))
}

async function withService(flags, use) {
  const { send, close } = await startService(flags)
  return use(send).finally(close)
}

/** Keeps every connection busy while `goesOn(sent)`. */
async function load(goesOn, send) {
  let sent = 0
  const keepBusy = async () => {
    while (goesOn(sent)) await send(sent++)
  }
  const ms = await millisecondsOf(() => Promise.all(range(0, CONNECTIONS).map(keepBusy)))
  return { sent, ms }
}

const metric = async (send, name) => Number(new RegExp(`^${name} (.*)`, 'm').exec(await send('/metrics'))[1])

const SUPPLIED = ['--mode', 'supplied', '--probe', join(folder, 'probe.json')]
const forSeconds =
  (count, end = performance.now() + 1000 * count) =>
  () =>
    performance.now() < end
const throughput = (body, type) =>
  withService(SUPPLIED, async (send) => {
    await load(forSeconds(seconds / 5), () => send('/v1/check/input', body, type))
    const before = await metric(send, 'process_cpu_seconds_total')
    const { sent, ms } = await load(forSeconds(seconds), () => send('/v1/check/input', body, type))
    const cpuMs = (1000 * ((await metric(send, 'process_cpu_seconds_total')) - before)) / sent
    return `${Math.round((1000 * sent) / ms)} requests a second, each of ${Math.round(body.length / 1000)} KB and ${cpuMs.toFixed(2)} ms of the service's CPU`
  })

const health = () =>
  withService([], async (send) => {
    const goesOn = forSeconds(seconds)
    const infer = async () => {
      while (goesOn()) {
        const content = `${random.next()} ${random.pick(prose).slice(0, 1000)}`
        await send('/v1/check/input', JSON.stringify({ messages: [{ role: 'user', content }] }))
      }
    }
    const busy = Promise.all([infer(), infer()])
    const times = []
    while (goesOn()) times.push(await setTimeout(10).then(() => millisecondsOf(() => send('/healthz'))))
    await busy
    return spread(times)
  })

const memory = () =>
  withService(SUPPLIED, async (send) => {
    const megabytes = []
    for (const step of range(0, 10)) {
      const first = (step * checks) / 10
      await load(
        (sent) => sent < checks / 10,
        (index) =>
          index % 2
            ? send('/v1/check/output', JSON.stringify(turnOf(first + index, prose, 100)))
            : send('/v1/check/input', file, 'application/octet-stream'),
      )
      megabytes.push(Math.round((await metric(send, 'process_resident_memory_bytes')) / 2 ** 20))
    }
    return `${megabytes.join(', ')} MiB resident, after each tenth of ${checks} checks`
  })

const scanning = { detectors: ['canary', 'secret', 'nimbus'] }
const turns = (...reply) => inLibrary(scanning, 400, (monitor, index) => monitor.checkOutput(turnOf(index, ...reply)))
const MEASURES = {
  library: () => inLibrary({ mode: 'supplied', probe }, 4000, (monitor) => monitor.checkActivations(supplied)),
  'http-json': () => throughput(Buffer.from(JSON.stringify(supplied))),
  'http-base64': () => throughput(Buffer.from(JSON.stringify(packed))),
  'http-safetensors': () => throughput(file, 'application/octet-stream'),
  'turn-prose': () => turns(prose, 500),
  'turn-any': () => turns(anyText, 500),
  'turn-long': () => turns(prose, 4000),
  healthz: health,
  memory,
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}`)
console.log(`Activations of ${layers.length} layers by ${probe.model.hidden}; ${secrets.length} secrets a turn\n`)
try {
  for (const name of given.only?.split(',') ?? Object.keys(MEASURES))
    console.log(name.padEnd(17), await MEASURES[name]())
} finally {
  rmSync(folder, { recursive: true })
}
