import { z } from 'zod'
import { validate } from '../../core/json.js'
import type { Action } from '../../core/verdict.js'
import type { AdminEvent } from '../../monitor/audit.js'
import type { Budget, RankedBudget } from '../../nimbus/budget-ranking.js'
import type { Budgets } from '../../nimbus/budgets.js'
import { withoutSecretNames } from '../echoes.js'
import { HttpError } from '../errors.js'
import { lineReached } from '../explain.js'
import { type App, type Call, identityOf, type Service } from '../service.js'
import { stateOf } from '../state.js'
import { pageOf, searchFor } from './paging.js'
import { budgetQuery, queryOf } from './schemas.js'

export interface BudgetPage {
  budgets: Budget[]
  next: string | null
  /** How many of the tenant's principals have reached each line, whatever the filters. */
  counts: Record<Action, number>
}

const BATCH = 64
const principalSchema = z.string().max(512)

/** A cursor is a place in the order, so paging goes on even if its own budget has been reset. */
const cursorOf = ({ budget, tieBreak }: RankedBudget): string => `${budget.bits}_${tieBreak}`

function isAfter(cursor: string | undefined): (row: RankedBudget) => boolean {
  if (!cursor) return () => true
  const [bits, tieBreak] = cursor.split('_').map(Number)
  return (row) => row.budget.bits < bits || (row.budget.bits === bits && row.tieBreak > tieBreak)
}

export function addBudgets(app: App, service: Service): void {
  const { audit, budgets: configured, lines } = stateOf(service)

  function budgets(): Budgets {
    if (configured) return configured
    throw new HttpError(400, 'unsupported', 'the nimbus detector is switched off, so there are no budgets')
  }

  const askerOf = (c: Call): { tenant: string; principal: string } => ({
    tenant: identityOf(c).tenant,
    principal: validate(principalSchema, c.req.param('principal'), 'principal'),
  })

  function record(c: Call, event: AdminEvent['event'], budget?: Budget): Promise<void> {
    const { tenant, name } = identityOf(c)
    return audit.addEvent({ tenant, actor: name, event, principal: budget?.principal, bits: budget?.bits })
  }

  async function answer(c: Call, budget: Budget): Promise<Response> {
    return c.json((await withoutSecretNames(service, identityOf(c).tenant, [budget]))[0])
  }

  app.get('/v1/admin/budgets', async (c) => {
    const { tenant } = identityOf(c)
    const { limit, before, action, q } = queryOf(c, budgetQuery)
    const [isOnPage, hasWords] = [isAfter(before), searchFor(q)]
    const ranked = await budgets().ranked(tenant)
    const counts: BudgetPage['counts'] = { allow: 0, warn: 0, sanitize: 0, block: 0 }
    for (const { budget } of ranked) counts[lineReached(budget.bits, lines)]++
    const matches = ({ bits, principal }: Budget): boolean =>
      (!action || action.includes(lineReached(bits, lines))) && hasWords(principal)

    async function* shown(): AsyncGenerator<(Budget & { cursor: string })[]> {
      for (let start = 0; start < ranked.length; start += BATCH) {
        const found = ranked.slice(start, start + BATCH).filter((row) => isOnPage(row) && matches(row.budget))
        if (found.length === 0) continue
        const rows = found.map((row) => ({ ...row.budget, cursor: cursorOf(row) }))
        // Matched again as it is shown, or a search could spell out a name that is redacted.
        yield (await withoutSecretNames(service, tenant, rows)).filter(matches)
      }
    }
    const { rows, next } = await pageOf(shown(), limit)
    await record(c, 'budget-read')
    return c.json({ budgets: rows.map(({ cursor, ...budget }) => budget), next, counts } satisfies BudgetPage)
  })
  app.get('/v1/admin/budgets/:principal', async (c) => {
    const budget = await budgets().read(askerOf(c))
    await record(c, 'budget-read', budget)
    return answer(c, budget)
  })
  app.delete('/v1/admin/budgets/:principal', async (c) => {
    // Recorded first, so that no failure can leave a reset without its entry.
    await record(c, 'budget-reset', await budgets().read(askerOf(c)))
    return answer(c, await budgets().reset(askerOf(c)))
  })
}
