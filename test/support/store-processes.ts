import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, it, onTestFinished, vi } from 'vitest'
import { openVault } from '../../src/store/vault.js'
import { run } from './scratch.js'

export const HOUR = 3_600_000
export const freshKey = () => randomBytes(16).toString('hex')
export const increment = (count = 0) => count + 1
export const storeFailure = (words) => ({ code: 'store', message: expect.stringMatching(words) })

/** Closed when the test ends. */
export async function vaultOn(store, key, ...previousKeys) {
  const vault = await openVault({ store, key, previousKeys })
  onTestFinished(() => vault.close())
  return vault
}

/** Runs `code` in a process of its own, with `vault` open. */
export function vaultProcess(options, code, spawnOptions) {
  const script = `
    import { openVault } from '${pathToFileURL(resolve('dist/store/vault.js'))}'
    const vault = await openVault(${JSON.stringify(options)})
    ${code}
    await vault.close()`
  const running = run(process.execPath, ['--input-type=module', '-e', script], spawnOptions)
  onTestFinished(() => running.child.kill('SIGKILL'))
  return running
}

/** What a store that several processes share must do. `fresh` gives the location of an empty one. */
export function acrossProcesses(fresh) {
  it.each([
    ['all at once', 500],
    ['in four chains', 4],
  ])('two processes lose none of 1,000 updates made %s', async (_, chains) => {
    const options = { store: await fresh(), key: freshKey() }
    const code = `
      const add = (name) => vault.update([name], ${HOUR}, (count = 0) => count + 1)
      await add('ready')
      while ((await vault.get(['ready'])) < 2);
      await Promise.all(Array.from({ length: ${chains} }, async () => {
        for (let i = 0; i < ${500 / chains}; i++) console.log(await add('count'))
      }))`
    const results = await Promise.all([vaultProcess(options, code), vaultProcess(options, code)])
    expect(results.map(({ stderr }) => stderr)).toEqual(['', ''])
    expect(new Set(results.flatMap(({ rows }) => rows())).size).toBe(1000)
    expect(await (await vaultOn(options.store, options.key)).get(['count'])).toBe(1000)
  })

  it('kill -9 under load loses no acknowledged update or entry', async () => {
    const options = { store: await fresh(), key: freshKey() }
    const code = `
      await Promise.all(Array.from({ length: 16 }, async () => {
        for (;;) {
          const { count } = await vault.update(['count'], ${HOUR}, (old) => ({ count: (old?.count ?? 0) + 1, text: 'x'.repeat(3000) }))
          console.log(JSON.stringify({ count }))
          await vault.append(['log'], count, ${HOUR})
          console.log(JSON.stringify({ logged: count }))
        }
      }))`
    for (const delay of [0, 15, 60]) {
      const running = vaultProcess(options, code)
      await vi.waitFor(async () => expect(String(await once(running.child.stdout, 'data'))).toContain('logged'), 30_000)
      setTimeout(() => running.child.kill('SIGKILL'), delay)
      const rows = (await running).rows()
      expect(running.child.signalCode).toBe('SIGKILL')
      const vault = await vaultOn(options.store, options.key)
      expect((await vault.get(['count'])).count).toBeGreaterThanOrEqual(Math.max(...rows.map(({ count = 0 }) => count)))
      const kept = new Set((await vault.recent(['log'], { limit: 10_000 })).map(({ entry }) => entry))
      expect(rows.filter(({ logged }) => logged && !kept.has(logged))).toEqual([])
      await vault.close()
    }
  })

  it('close finishes writes that nobody awaited', async () => {
    const options = { store: await fresh(), key: freshKey() }
    const code = `for (let i = 0; i < 300; i++) {
      vault.append(['log'], i, ${HOUR})
      vault.update(['count'], ${HOUR}, (count = 0) => count + 1)
    }`
    expect(await vaultProcess(options, code)).toMatchObject({ code: 0, stderr: '' })
    const vault = await vaultOn(options.store, options.key)
    expect(await vault.recent(['log'], { limit: 1000 })).toHaveLength(300)
    expect(await vault.get(['count'])).toBe(300)
  })
}

/** Writes to a vault, and gives a function that lists what of it can be read in some bytes. */
export async function writePrivateThings(vault, key) {
  const [tenant, principal, secret, decision] = Array.from({ length: 4 }, freshKey)
  await vault.update(['budget', tenant, principal], HOUR, () => ({ secret }))
  await vault.append(['decisions', tenant], { decision }, HOUR)
  // Base64 reads differently at each of three offsets.
  const forms = (text) => [text, ...[0, 1, 2].map((skip) => btoa(text.slice(skip, skip + 24)))]
  const needles = ['budget', 'decisions', ...[tenant, principal, secret, decision, key].flatMap(forms)]
  return (bytes) => needles.filter((needle) => bytes.includes(needle))
}
