import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Database from 'libsql'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { openSqlite } from '../../src/store/sqlite.js'
import { openVault } from '../../src/store/vault.js'
import { scratch } from '../support/scratch.js'
import { conformance } from '../support/store-conformance.js'
import {
  acrossProcesses,
  freshKey,
  HOUR,
  increment,
  storeFailure,
  vaultOn,
  vaultProcess,
  writePrivateThings,
} from '../support/store-processes.js'

const { root, path, file } = scratch()
const key = freshKey()
const modeOf = (name) => statSync(name).mode & 0o777

function connect(name) {
  const db = new Database(name)
  onTestFinished(() => db.close())
  return db
}

describe('conformance', () => conformance((options) => openSqlite(path(), options)))
describe('across processes', () => acrossProcesses(path))

describe('the file', () => {
  it('holds no plaintext, nor does its WAL', async () => {
    const store = path()
    const vault = await vaultOn(store, key)
    const readable = await writePrivateThings(vault, key)
    const wal = readFileSync(`${store}-wal`)
    await vault.close()
    for (const bytes of [wal, readFileSync(store)]) {
      expect([bytes.includes('record:'), bytes.includes('log:')]).toEqual([true, true])
      expect(readable(bytes)).toEqual([])
    }
  })

  it('is private, whether it is new or was there', async () => {
    const [made, touched] = [path('new/folder/state.db'), file('', 'touched.db')]
    chmodSync(touched, 0o644)
    for (const store of [made, touched]) {
      await vaultOn(store, key)
      expect([store, `${store}-wal`, `${store}-shm`].map(modeOf)).toEqual([0o600, 0o600, 0o600])
    }
    expect(modeOf(path('new/folder'))).toBe(0o700)
  })

  it('is left as it is when it is newer, or not ours', async () => {
    const [newer, foreign] = [path(), path()]
    await (await openSqlite(newer)).close()
    connect(newer).exec('PRAGMA user_version = 2')
    connect(foreign).exec('CREATE TABLE orders (id)')
    for (const [store, words] of [
      [newer, 'version 2 is newer.*upgrade'],
      [foreign, 'another program'],
      [file('notes, and no database\n'.repeat(50)), 'not a database'],
    ]) {
      const before = [readFileSync(store), modeOf(store)]
      await expect(openVault({ store, key })).rejects.toMatchObject(storeFailure(`${store}: .*${words}`))
      expect([readFileSync(store), modeOf(store)]).toEqual(before)
    }
    await expect(openVault({ store: root, key })).rejects.toThrow('it is a folder')
  })

  it('stops growing as old state expires', async () => {
    const name = path()
    const store = await openSqlite(name, { sweepMs: 20 })
    onTestFinished(() => store.close())
    const db = connect(name)
    const rows = db.prepare('SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM entries) AS n')
    const text = 'x'.repeat(2000)
    for (const round of range(0, 10)) {
      await Promise.all(
        range(0, 300).flatMap((i) => [store.update(`${round} ${i}`, 30, () => text), store.append('log', text, 30)]),
      )
      await vi.waitFor(() => expect(rows.get().n).toBe(0), 10_000)
    }
    await store.close()
    expect(statSync(name).size).toBeLessThan(1.5 * 600 * text.length)
  })

  it("waits for another process's lock without blocking, gives up, and resumes", async () => {
    const store = path()
    const vault = await vaultOn(store, key)
    const other = connect(store)
    other.exec('BEGIN IMMEDIATE')
    await expect(vault.update(['n'], HOUR, increment)).rejects.toMatchObject(storeFailure('lock for 2 s'))
    const waiting = vault.update(['n'], HOUR, increment)
    await sleep(30)
    expect(await vault.get(['n'])).toBeUndefined()
    other.exec('COMMIT')
    expect(await waiting).toBe(1)
  })

  it('acknowledges nothing of a commit that fails, and goes on', async () => {
    const store = path()
    const vault = await vaultOn(store, key)
    connect(store).exec("CREATE TRIGGER full BEFORE INSERT ON entries BEGIN SELECT RAISE(ABORT, 'no room'); END")
    const results = await Promise.allSettled([vault.update(['n'], HOUR, increment), vault.append(['log'], 1, HOUR)])
    expect(results.map(({ reason }) => reason)).toMatchObject([storeFailure('no room'), storeFailure('no room')])
    expect(await vault.update(['n'], HOUR, increment)).toBe(1)
  })
})

describe('the key file', () => {
  const environment = (folder) => ({ env: { XDG_CONFIG_HOME: folder } })
  const spend = `console.log(await vault.update(['n'], ${HOUR}, (n = 0) => n + 1))`

  it('is made once, privately, by processes that start together', async () => {
    const [store, config] = [path(), path()]
    const results = await Promise.all(range(0, 3).map(() => vaultProcess({ store }, spend, environment(config))))
    expect(results.map(({ stdout, stderr }) => stderr || Number(stdout)).sort()).toEqual([1, 2, 3])
    const keyFile = join(config, 'tripline', 'store.key')
    expect(modeOf(keyFile)).toBe(0o600)
    expect(await (await vaultOn(store, readFileSync(keyFile, 'utf8').trim())).get(['n'])).toBe(3)
    const elsewhere = await vaultProcess({ store }, spend, environment(path()))
    expect(elsewhere.stderr).toMatch(/the key in \S+store.key does not open this store/)
  })

  it('is not made when a key is given', async () => {
    const config = path()
    expect(await vaultProcess({ store: path(), key }, spend, environment(config))).toMatchObject({ stdout: '1\n' })
    expect(existsSync(config)).toBe(false)
  })
})
