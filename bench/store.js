// Time single calls to a store, encryption included. STORE names a scratch store, as for `tripline serve --store`.

import { openVault } from '../dist/store/vault.js'

const CALLS = 20_000
const vault = await openVault({ store: process.env.STORE ?? 'memory' })
const text = 'x'.repeat(3000)
const calls = {
  'an update of 3 KB': (i) => vault.update(['budget', 'tenant', `user ${i % 1000}`], 60_000, () => ({ i, text })),
  'a log entry of 400 bytes': () => vault.append(['audit', 'tenant'], text.slice(0, 400), 60_000),
}

for (const [name, call] of Object.entries(calls)) {
  const times = []
  for (let i = 0; i < CALLS; i++) {
    const start = performance.now()
    await call(i)
    times.push(performance.now() - start)
  }
  times.sort((a, b) => a - b)
  const [median, p99] = [0.5, 0.99].map((share) => times[CALLS * share].toFixed(2))
  console.log(`${name}: ${median} ms at the median, ${p99} at the 99th percentile`)
}
await vault.close()
