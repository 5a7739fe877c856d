import { afterEach, expect, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { stateOf } from '../../src/server/state.js'
import { charged, decision, spend, withheld } from './decisions.js'
import { hint, newSecret, testApp } from './service.js'

/** Every row of a list, page by page. Each page but the last must be full. */
export async function allRows(send, list, query = '', limit = 1000) {
  const rows = []
  for (let before = ''; before !== null; ) {
    const { json } = await send(`/v1/admin/${list}?${query}&limit=${limit}&before=${before}`)
    if (json.next !== null) expect(json[list]).toHaveLength(limit)
    rows.push(...json[list])
    before = json.next
  }
  return rows
}

/** The lists on one kind of store. `newStore()` gives an empty one, which two replicas then share. */
export function adminLists(newStore) {
  const closers = []
  afterEach(async () => {
    vi.useRealTimers()
    for (const close of closers.splice(0)) await close()
  })
  async function replicas() {
    const store = await newStore()
    const both = [await testApp({ store }), await testApp({ store })]
    closers.push(...both.map(({ close }) => close))
    return both.map(({ send, service }) => ({ send, ...stateOf(service) }))
  }
  const idsOf = (rows) => rows.map(({ decisionId }) => decisionId)

  test('each filter gives just its decisions, on any replica, as the log grows', async () => {
    const [one, other] = await replicas()
    const made = []
    async function add(count) {
      const added = range(made.length, made.length + count).map((n) => {
        const own = {
          time: 1e12 + 1000 * n,
          principal: `User ${n % 7}`,
          conversation: `c${n % 3}`,
          requestId: `r-${n}-`,
        }
        if (n % 97 === 0) return withheld({ hosts: [`h${n % 2}.example`] }, own)
        return n % 5 ? decision({ ...own, stage: n % 2 ? 'input' : 'output' }) : charged(2, { tenantBits: 50 }, own)
      })
      await Promise.all(added.map((each) => other.audit.addDecision(each)))
      made.unshift(...added.reverse())
    }
    const filters = {
      'action=block': ({ action }) => action === 'block',
      'action=warn&action=BLOCK&conversation=c1': (d) => d.action !== 'allow' && d.conversation === 'c1',
      'detector=nimbus&principal=User+3': (d) => d.action === 'warn' && d.principal === 'User 3',
      'q=stripe_key+H1.EXAMPLE': (d) => d.evidence[0].findings?.[0].hosts[0] === 'h1.example',
      'q=r-5-': (d) => d.requestId === 'r-5-',
      'q=.*': () => false,
      'stage=input&since=2001-09-09T01:48:20Z&until=1000000200000': (d) =>
        d.stage === 'input' && d.time >= 1e12 + 100_000 && d.time < 1e12 + 200_000,
    }
    for (const count of [600, 300]) {
      await add(count)
      for (const [query, matches] of Object.entries(filters))
        expect(idsOf(await allRows(one.send, 'decisions', query, 9)), query).toEqual(idsOf(made.filter(matches)))
    }
    let turn = 0
    const inTurn = (route) => [other, one][turn++ % 2].send(route)
    expect(idsOf(await allRows(inTurn, 'decisions', '', 150))).toEqual(idsOf(made))
    expect((await other.send(`/v1/admin/decisions/${made.at(-1).decisionId}`)).json).toMatchObject(made.at(-1))
  })

  test('all budgets are listed in order, and follow charges and resets on another replica', async () => {
    const [one, other] = await replicas()
    await Promise.all(range(0, 1210).map((n) => spend(other.vault, `user-${n}`, n % 121 ? 1 + (n % 4) : 12)))
    const all = await allRows(one.send, 'budgets', '', 500)
    expect(new Set(all.map(({ principal }) => principal)).size).toBe(1210)
    expect(all.map(({ bits }) => bits)).toEqual(all.map(({ bits }) => bits).sort((a, b) => b - a))
    expect(await allRows(other.send, 'budgets', 'action=block', 3)).toEqual(all.slice(0, 10))
    expect(await allRows(one.send, 'budgets', 'q=USER-120')).toHaveLength(11)

    await other.send('/v1/admin/budgets/user-121', undefined, { method: 'DELETE' })
    const { bits } = (await other.send('/v1/check/output', hint(newSecret(1), 9, { principal: 'new' }))).json
    expect((await one.send('/v1/admin/budgets?q=new')).json).toMatchObject({
      budgets: [{ bits }],
      counts: { block: 9 },
    })
  })

  test('a budget leaves the list as its charge leaves the window', async () => {
    const [{ send, vault }] = await replicas()
    await spend(vault, 'old', 12, Date.now() - 86_400_000 + 60_000)
    expect(await allRows(send, 'budgets')).toHaveLength(1)
    vi.setSystemTime(Date.now() + 61_000)
    expect(await allRows(send, 'budgets')).toEqual([])
  })
}
