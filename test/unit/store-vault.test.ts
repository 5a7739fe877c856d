import { mkdirSync } from 'node:fs'
import { inspect } from 'node:util'
import fc from 'fast-check'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { plantCanaries } from '../../src/honey/plant.js'
import { memoryStore } from '../../src/store/memory.js'
import { defaultStorePath, openVault } from '../../src/store/vault.js'
import { scratch, tripline } from '../support/scratch.js'
import { freshKey, HOUR, increment, storeFailure, vaultOn } from '../support/store-processes.js'

const { path, file } = scratch()
const [key, other] = [freshKey(), freshKey()]

beforeEach(() => {
  vi.stubEnv('TRIPLINE_STORE_KEY', '').stubEnv('TRIPLINE_STORE_PREVIOUS_KEY', '').stubEnv('XDG_CONFIG_HOME', path())
})
afterEach(() => vi.unstubAllEnvs())

describe('names and values', () => {
  it('lets no name collide with another or escape a prefix', async () => {
    const part = fc.constantFrom('', 'a', 'b', 'ab', ':', 'a:b', '*', '","', '\0', '\ud800', '\ud801', '\ufffd', '..')
    const names = fc.uniqueArray(fc.array(part, { maxLength: 3 }), { selector: JSON.stringify, size: 'medium' })
    const sorted = (list) => list.map((name) => JSON.stringify(name)).sort()
    await fc.assert(
      fc.asyncProperty(names, async (all) => {
        const vault = await openVault()
        for (const name of all) expect(await vault.update(name, HOUR, increment)).toBe(1)
        for (const prefix of all.map((name) => name.slice(0, 2))) {
          const listed = (await vault.list(prefix, 1000)).map(({ name }) => name)
          expect(sorted(listed)).toEqual(sorted(all.filter((name) => prefix.every((each, i) => name[i] === each))))
        }
      }),
      { numRuns: 30 },
    )
  })

  it('gives back any JSON', async () => {
    const vault = await openVault()
    for (const value of [null, 0, false, '', 'é😀\ud800\0', { list: [1.5, {}] }]) {
      await vault.update(['value'], HOUR, () => value)
      await vault.append(['value'], value, HOUR)
      expect(await vault.list([], 5)).toEqual([{ name: ['value'], value }])
      expect(await vault.recent(['value'], { limit: 1 })).toEqual([{ cursor: expect.any(String), entry: value }])
    }
  })

  it('writes a value that was altered in place, and not an equal one', async () => {
    const store = memoryStore()
    const vault = await openVault({ store })
    const stored = async () => store.get((await store.keys('record:', 1))[0])
    await vault.update(['n'], HOUR, () => ({ bits: 1 }))
    const before = await stored()
    await vault.update(['n'], HOUR, () => ({ bits: 1 }))
    expect(await stored()).toBe(before)
    await vault.update(['n'], HOUR, (value) => Object.assign(value, { bits: 2 }))
    expect(await vault.get(['n'])).toEqual({ bits: 2 })
    await vault.update(['n'], HOUR, () => undefined)
    expect(await vault.list([], 5)).toEqual([])
  })

  it("refuses an entry moved to another tenant's log", async () => {
    const store = memoryStore()
    const append = vi.spyOn(store, 'append')
    const vault = await openVault({ store })
    for (const tenant of 'ab') await vault.append(['audit', tenant], tenant, HOUR)
    await store.append(append.mock.calls[1][0], append.mock.calls[0][1], HOUR)
    await expect(vault.recent(['audit', 'b'], { limit: 5 })).rejects.toMatchObject(storeFailure('integrity'))
  })

  it('refuses bad arguments, and calls after close', async () => {
    const vault = await openVault()
    await expect(vault.update(['n'], Number.NaN, increment)).rejects.toThrow('above 0')
    await expect(vault.update(['n'], HOUR, async () => 1)).rejects.toThrow('synchronous')
    await expect(vault.update(['n'], HOUR, () => 'x'.repeat(2 ** 24))).rejects.toThrow('16 MiB')
    await expect(vault.recent(['n'], { limit: -1 })).rejects.toThrow('whole number')
    await expect(vault.update(['n'], HOUR, (value) => value.missing)).rejects.toThrow(TypeError)
    expect(await vault.list([], 5)).toEqual([])
    await vault.close()
    await expect(vault.ping()).rejects.toMatchObject(storeFailure('closed'))
  })

  it("reports a store's own failure without the password", async () => {
    const store = memoryStore()
    const vault = await openVault({ store })
    store.get = store.update = () => Promise.reject(new Error(`no route to postgres://me:${other}@db/state`))
    for (const call of [() => vault.get(['n']), () => vault.update(['n'], HOUR, increment), () => vault.ping()]) {
      await expect(call()).rejects.toMatchObject(storeFailure('no route to postgres://db/state$'))
    }
  })
})

describe('keys', () => {
  it('plants the canaries that `honey plant` does', async () => {
    vi.stubEnv('TRIPLINE_STORE_KEY', key)
    const row = { messages: [{ role: 'system', content: `API_KEY=${other}` }], secrets: [other] }
    const [planted] = (await tripline(['honey', 'plant', file([row])])).rows()
    expect(planted.canaries).not.toEqual([])
    expect(plantCanaries(row, { key: (await openVault()).canaryKey }).messages).toEqual(planted.messages)
  })

  it('keys fingerprints, at random when memory is given no key', async () => {
    const vaults = await Promise.all([{ key }, { key }, { key: other }, {}, {}].map(openVault))
    expect(new Set(vaults.map((vault) => vault.fingerprint('text'))).size).toBe(4)
    expect(vaults[0].fingerprint('\ud800')).not.toBe(vaults[0].fingerprint('\ud801'))
    expect(inspect(vaults[0], { depth: 10 }) + JSON.stringify(vaults[0])).not.toContain(key)
  })

  it('refuses short keys, and shared stores without one', async () => {
    await expect(openVault({ key: 'short' })).rejects.toThrow('shorter than 16')
    await expect(openVault({ key, previousKeys: ['short'] })).rejects.toThrow('shorter than 16')
    await expect(openVault({ store: {} })).rejects.toThrow('set TRIPLINE_STORE_KEY')
    vi.stubEnv('TRIPLINE_STORE_KEY', 'short')
    await expect(openVault()).rejects.toThrow('TRIPLINE_STORE_KEY is shorter')
  })

  it('rotates by the variables, and can turn back halfway', async () => {
    const store = memoryStore()
    await (await vaultOn(store, key)).update(['n'], HOUR, increment)
    vi.stubEnv('TRIPLINE_STORE_KEY', other).stubEnv('TRIPLINE_STORE_PREVIOUS_KEY', key)
    await (await openVault({ store })).update(['n'], HOUR, increment)
    await vaultOn(store, key, other)
    expect(await (await vaultOn(store, key)).get(['n'])).toBe(2)
    await expect(vaultOn(store, other)).rejects.toThrow('does not open')
  })

  it('keeps the canaries of the previous key on an empty store', async () => {
    expect((await vaultOn('memory', other, key)).canaryKey).toBe(key)
  })

  it('refuses a keyring that is newer or damaged, and leaves it', async () => {
    const store = memoryStore()
    await vaultOn(store, key)
    const keyring = await store.get('keyring')
    for (const [text, words] of [
      [keyring.replace('"version":1', '"version":2'), 'upgrade Tripline'],
      [keyring.replace(/.{8}"]/, '"]'), 'integrity'],
      ['', 'the keyring'],
    ]) {
      await store.update('keyring', Infinity, () => text)
      await expect(openVault({ store, key })).rejects.toMatchObject(storeFailure(words))
      expect(await store.get('keyring')).toBe(text)
    }
  })

  it('reads a key file as an editor saves it', async () => {
    vi.stubEnv('XDG_CONFIG_HOME', path('config'))
    mkdirSync(path('config/tripline'), { recursive: true })
    for (const encoding of ['utf8', 'utf16le']) {
      file(Buffer.from(`\ufeff${key}\r\n\r\n`, encoding), 'config/tripline/store.key')
      expect((await vaultOn(path())).canaryKey).toBe(key)
    }
  })
})

describe('locations', () => {
  it('takes no mistyped URL for a file, and does not quote it', async () => {
    for (const store of [
      '',
      'cache:6379',
      `valkey://:${other}@cache`,
      `redis:/:${other}@cache`,
      `"redis://:${other}@x"`,
    ]) {
      const error = await openVault({ store, key }).catch((error) => error)
      expect(error.message).toMatch(/^the store must be/)
      expect(error.message).not.toContain(other)
    }
  })

  it('keeps the default file in the state folder', () => {
    vi.stubEnv('XDG_STATE_HOME', path('state'))
    expect(defaultStorePath()).toBe(path('state/tripline/state.db'))
  })
})
