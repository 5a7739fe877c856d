import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished } from 'vitest'
import { range } from '../../src/core/collections.js'
import { openVault } from '../../src/store/vault.js'
import { freshKey, HOUR, increment, storeFailure, vaultOn } from './store-processes.js'

const add = (value) => String(Number(value ?? 0) + 1)
const entriesOf = (page) => page.map(({ entry }) => entry)

/** What every store must do. `fresh` gives an empty one, and takes `{ maxLogEntries }`. */
export function conformance(fresh) {
  const open = async (options) => {
    const store = await fresh(options)
    onTestFinished(() => store.close())
    return store
  }

  it('stores, replaces and deletes, and tells an empty value from none', async () => {
    const store = await open()
    const values = ['one', '', '=', '007', 'x'.repeat(2 ** 20), undefined, 'again']
    for (const [index, value] of values.entries()) {
      await store.update('key', index % 2 ? Infinity : HOUR + 0.5, (current) => {
        expect(current).toBe(values[index - 1])
        return value
      })
      expect(await store.get('key')).toBe(value)
    }
  })

  it('loses none of 1,000 concurrent updates, and fails only those that throw', async () => {
    const store = await open()
    const mine = new RangeError('mine')
    const refuse = () => {
      throw mine
    }
    const results = await Promise.allSettled(range(0, 1100).map((i) => store.update('n', HOUR, i % 11 ? add : refuse)))
    expect(results.map(({ reason }) => reason)).toEqual(range(0, 1100).map((i) => (i % 11 ? undefined : mine)))
    expect(await store.get('n')).toBe('1000')
  })

  it('expires records and entries; a write renews a record, and the same value does not', async () => {
    const store = await open()
    await store.append('log', 'lasting', HOUR)
    await Promise.all([
      ...['same', 'renewed', 'forever'].map((key) => store.update(key, 600, add)),
      store.update('same', HOUR, (value) => value),
      store.update('renewed', HOUR, add),
      store.update('forever', Infinity, add),
      ...range(0, 300).map(() => store.append('log', 'brief', 600)),
    ])
    await sleep(650)
    expect(await store.get('same')).toBeUndefined()
    expect((await store.keys('', 10)).sort()).toEqual(['forever', 'renewed'])
    expect(entriesOf(await store.recent('log', { limit: 1 }))).toEqual(['lasting'])
    await store.update('same', HOUR, add)
    expect(await store.get('same')).toBe('1')
  })

  it('lists keys by literal prefix, up to a limit, apart from logs', async () => {
    const store = await open()
    const keys = ['a', 'a*', 'a%', 'a_', 'a?', 'a[b]', 'a\\', 'ab', 'a~~', 'Ab', 'b']
    for (const key of keys) await store.update(key, HOUR, add)
    await store.append('a', 'entry', HOUR)
    for (const prefix of ['', 'c', ...keys]) {
      expect((await store.keys(prefix, 100)).sort()).toEqual(keys.filter((key) => key.startsWith(prefix)).sort())
    }
    expect(await store.keys('a', 3)).toHaveLength(3)
    expect(await store.keys('a', 0)).toEqual([])
  })

  it('pages through a log newest first while it grows', async () => {
    const store = await open()
    await Promise.all(range(0, 700).map((i) => store.append('log', String(i), Infinity)))
    const seen = []
    for (let page = await store.recent('log', { limit: 300 }); page.length; ) {
      seen.push(...entriesOf(page))
      await store.append('log', 'later', HOUR)
      page = await store.recent('log', { limit: 300, before: page.at(-1).cursor })
    }
    expect(seen).toEqual(range(0, 700).reverse().map(String))
    expect(await store.recent('other', { limit: 5 })).toEqual([])
    await expect(store.recent('log', { limit: 5, before: 'junk' })).rejects.toMatchObject({ code: 'bad-input' })
  })

  it('caps each log by itself', async () => {
    const store = await open({ maxLogEntries: 3 })
    await store.append('quiet', 'kept', HOUR)
    for (const i of range(0, 10)) await store.append('busy', String(i), HOUR)
    expect(entriesOf(await store.recent('busy', { limit: 10 }))).toEqual(['9', '8', '7'])
    expect(entriesOf(await store.recent('quiet', { limit: 10 }))).toEqual(['kept'])
  })

  it('makes a tampered value an error, never an empty one', async () => {
    const store = await open()
    const vault = await vaultOn(store, freshKey())
    await vault.update(['bob'], HOUR, increment)
    const [bob] = await store.keys('record:', 2)
    await vault.update(['ann'], HOUR, increment)
    const ann = (await store.keys('record:', 2)).find((key) => key !== bob)
    const sealed = await store.get(ann)
    const flipped = [0, 12, 30, 50, sealed.length - 6].map((at) =>
      [...sealed].with(at, sealed[at] === 'A' ? 'B' : 'A').join(''),
    )
    for (const forged of [...flipped, '', sealed.slice(0, 9), sealed.slice(0, -8), '0', await store.get(bob)]) {
      await store.update(ann, HOUR, () => forged)
      await expect(vault.get(['ann'])).rejects.toMatchObject(storeFailure('integrity'))
      await expect(vault.update(['ann'], HOUR, increment)).rejects.toMatchObject(storeFailure('integrity'))
      await expect(vault.list([], 5)).rejects.toMatchObject(storeFailure('integrity'))
      expect(await store.get(ann)).toBe(forged)
    }
  })

  it('keeps budgets, logs, fingerprints and canaries through a rolling change of keys', async () => {
    const store = await open()
    const [first, second, third] = [freshKey(), freshKey(), freshKey()]
    const original = await vaultOn(store, first)
    let spent = 0
    const spend = async (...replicas) => {
      for (const vault of replicas) {
        expect(await vault.update(['budget'], HOUR, increment)).toBe(++spent)
        await vault.append(['log'], spent, HOUR)
        expect(await vault.recent(['log'], { limit: 100 })).toHaveLength(spent)
        expect([vault.canaryKey, vault.fingerprint('text')]).toEqual([first, original.fingerprint('text')])
      }
    }
    await spend(original)
    for (const [old, next] of [
      [first, second],
      [second, third],
    ]) {
      const before = await vaultOn(store, old)
      await expect(openVault({ store, key: next })).rejects.toMatchObject(storeFailure('does not open'))
      const during = await vaultOn(store, next, old)
      await spend(before, during, before, await vaultOn(store, old), during)
      const after = await vaultOn(store, next)
      await spend(during, after, during, await vaultOn(store, next, old), after)
      await expect(openVault({ store, key: old })).rejects.toMatchObject(storeFailure('does not open'))
      await expect(before.get(['budget'])).rejects.toMatchObject({ code: 'store' })
      await expect(before.ping()).rejects.toMatchObject(storeFailure('does not open'))
    }
  })
}
