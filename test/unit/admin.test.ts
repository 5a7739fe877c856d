import { randomUUID } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { stateOf } from '../../src/server/state.js'
import { memoryStore } from '../../src/store/memory.js'
import { SqliteFile } from '../../src/store/sqlite-file.js'
import { adminLists, allRows } from '../support/admin-lists.js'
import { charged, decision, spend, withheld } from '../support/decisions.js'
import { scratch } from '../support/scratch.js'
import { hint, newKey, newSecret, testApp } from '../support/service.js'

const { path } = scratch()
const secret = newSecret(1)

describe('in memory', () => adminLists(memoryStore))
describe('in SQLite', () => adminLists(() => path(`${randomUUID()}.db`)))

async function open(options = {}, decisions = []) {
  const opened = await testApp(options)
  onTestFinished(() => opened.close().catch(() => {}))
  const state = stateOf(opened.service)
  for (const each of decisions) await state.audit.addDecision(each)
  return { ...opened, ...state }
}

test('each decision says what was found and by whom, whatever it lacks', async () => {
  const old = withheld({ name: undefined, source: undefined, tool: undefined, argument: undefined, hosts: undefined })
  const cases = [
    [withheld(), 'STRIPE_KEY in a call of send_email to mail.example', 'secret'],
    [withheld({ detector: 'canary', hosts: [] }), 'A canary for STRIPE_KEY in a call of send_email', 'canary'],
    [{ ...old, tools: undefined, decisionId: undefined }, 'A secret in a tool call', 'secret'],
    [charged(1, { tenantBits: 41 }), 'All principals together have learned 41 bits of one secret', 'nimbus'],
    [charged(6.5, { name: 'PIN' }), 'The leak budget for PIN is filling: 6.5 of 10 bits', 'nimbus'],
    [charged(3), 'The leak budget is filling: 3 of 10 bits', 'nimbus'],
    [charged(1, { detector: 'constructor', flagged: true }), 'Flagged by constructor', 'constructor'],
    [decision({ action: 'warn', skipped: [{ detector: 'cift', reason: 'x' }] }), 'Not checked in full by cift', 'cift'],
    [decision(), 'Nothing found', ''],
  ]
  const { send } = await open(
    {},
    cases.map(([made]) => made),
  )
  const rows = (await allRows(send, 'decisions')).reverse()
  expect(rows.map(({ summary, raisedBy }) => [summary, raisedBy.join()])).toEqual(cases.map((each) => each.slice(1)))
  expect((await send(`/v1/admin/decisions/${rows[2].decisionId}`)).json).toEqual(rows[2])
})

test('a mark is kept, changed and taken away, on the record, within its tenant', async () => {
  const environment = { TRIPLINE_API_KEY: newKey(), OTHER: newKey() }
  const keys = [{ name: 'other', env: 'OTHER', tenant: 'other', admin: true }]
  const made = [withheld(), withheld({}, { decisionId: undefined })]
  const opened = await open({ environment, server: { keys } }, made)
  const send = (route, body?, init = {}) => opened.send(route, body, { key: environment.TRIPLINE_API_KEY, ...init })
  const [old, current] = (await allRows(send, 'decisions')).map(({ decisionId }) => decisionId)
  const mark = (id, label, init = {}) => send(`/v1/admin/decisions/${id}/mark`, { label }, { method: 'PUT', ...init })
  const marked = async (label) => (await allRows(send, 'decisions', `mark=${label}`)).map((each) => each.decisionId)

  expect((await mark(old, 'attack')).json.mark).toMatchObject({ label: 'attack', actor: 'default' })
  expect([await marked('attack'), await marked('none')]).toEqual([[old], [current]])
  await mark(old, 'false-alarm')
  expect([await marked('attack'), await marked('false-alarm')]).toEqual([[], [old]])
  await send(`/v1/admin/decisions/${old}/mark`, undefined, { method: 'DELETE' })
  expect(await marked('none')).toEqual([old, current])
  expect((await send('/v1/admin/events')).json.events).toMatchObject([
    { event: 'decision-unmarked', decisionId: old },
    { event: 'decision-marked', label: 'false-alarm' },
    { event: 'decision-marked', label: 'attack', actor: 'default' },
  ])
  const refused = [mark(current, 'fine'), mark('nope', 'attack'), mark(current, 'attack', { key: environment.OTHER })]
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([400, 404, 404])
})

test.each([
  ['decisions?acton=block', 'acton'],
  ['decisions?action=blocked', 'action'],
  ['decisions?since=yesterday', 'since'],
  ['decisions?since=2026-01-31T09:00', 'with its zone'],
  ['decisions?until=2026-13-01', 'until'],
  ['budgets?before=7', 'not a cursor'],
])('%s is refused by name', async (route, cause) => {
  const { status, json } = await (await open()).send(`/v1/admin/${route}`)
  expect([status, json.error.message]).toEqual([400, expect.stringContaining(cause)])
})

test('a search cannot spell out a name that is redacted', async () => {
  const { send, vault } = await open({}, [decision({ principal: secret })])
  await spend(vault, secret, 5)
  for (const list of ['decisions', 'budgets']) {
    expect(await allRows(send, list)).toMatchObject([{ principal: '[REDACTED]' }])
    expect(await allRows(send, list, `q=${secret.slice(0, 9)}`)).toEqual([])
  }
})

test('decisions that the store has dropped are not listed, though a search has seen them', async () => {
  const { send, audit } = await open(
    { store: memoryStore({ maxLogEntries: 100 }) },
    range(0, 100).map(() => withheld()),
  )
  for (const [added, left] of [
    [0, 100],
    [70, 30],
    [200, 0],
  ]) {
    for (const _ of range(0, added)) await audit.addDecision(decision())
    expect(await allRows(send, 'decisions', 'action=block')).toHaveLength(left)
  }
})

describe('readiness', () => {
  /** Sends checks until one fails. */
  async function fill(send) {
    for (let n = 0; n < 5000; n++) {
      const { status } = await send('/v1/check/output', hint(secret, 9, { principal: `user ${n}` }))
      if (status !== 200) return status
    }
  }
  const readiness = async (send) => (await send('/readyz')).status

  test('ends with a full memory store', async () => {
    const { send } = await open({ store: memoryStore({ maxBytes: 150_000 }) })
    expect([await readiness(send), await fill(send)]).toEqual([200, 503])
    await expect.poll(() => readiness(send)).toBe(503)
  })

  test('ends with a full disk, and comes back with room', async () => {
    const opening = vi.spyOn(SqliteFile, 'open')
    const { send, logs } = await open({ store: path('full.db') })
    const { db } = await opening.mock.results[0].value
    opening.mockRestore()
    db.exec('PRAGMA max_page_count = 30')
    expect([await fill(send), await readiness(send)]).toEqual([503, 503])
    expect(logs.join()).toMatch(/disk is full","msg":"store not ready/)
    db.exec('PRAGMA max_page_count = 9999')
    expect(await readiness(send)).toBe(200)
  })

  test("ends once a check meets damaged pages, though they are only the log's", async () => {
    const store = path('damaged.db')
    await (await open({ store }, [decision()])).close()
    // The fifth page is the root of the table of log entries.
    writeFileSync(path('copy.db'), readFileSync(store).fill(0xff, 4 * 4096, 5 * 4096))
    const { send } = await open({ store: path('copy.db') })
    expect([await fill(send), await readiness(send)]).toEqual([503, 503])
  })
})
