import { z } from 'zod'
import { validate } from '../core/json.js'
import type { AdminEvent } from '../monitor/audit.js'
import type { Budget, Budgets } from '../nimbus/budgets.js'
import type { LogEntry, Page } from '../store/store.js'
import { describeAdmin, pageSchema } from './admin-schemas.js'
import { withoutSecretNames } from './echoes.js'
import { HttpError } from './errors.js'
import { type App, type Call, identityOf, type Service } from './service.js'

const principalSchema = z.string().max(512)

export function addAdmin(app: App, service: Service): void {
  const { auditLog } = service.monitor.parts

  function budgets(): Budgets {
    if (service.monitor.parts.budgets) return service.monitor.parts.budgets
    throw new HttpError(400, 'unsupported', 'the nimbus detector is switched off, so there are no budgets')
  }

  const askerOf = (c: Call): { tenant: string; principal: string } => ({
    tenant: identityOf(c).tenant,
    principal: validate(principalSchema, c.req.param('principal'), 'principal'),
  })

  function record(c: Call, event: AdminEvent['event'], budget?: Budget): Promise<void> {
    const { tenant, name } = identityOf(c)
    return auditLog.addEvent({ tenant, actor: name, event, principal: budget?.principal, bits: budget?.bits })
  }

  const shown = <Row extends { principal?: string }>(c: Call, rows: Row[]): Promise<Row[]> =>
    withoutSecretNames(service, identityOf(c).tenant, rows)

  async function page<Entry extends { principal?: string }>(
    c: Call,
    name: string,
    read: (tenant: string, page: Page) => Promise<LogEntry<Entry>[]>,
  ): Promise<Response> {
    const { limit, before } = validate(pageSchema, c.req.query(), '')
    const entries = await read(identityOf(c).tenant, { limit, before: before || undefined })
    const rows = entries.map(({ cursor, entry }) => ({ cursor, ...entry }))
    return c.json({ [name]: await shown(c, rows), next: rows.length === limit ? rows[limit - 1].cursor : null })
  }

  app.use('/v1/admin/*', (c, next) => {
    if (!identityOf(c).isAdmin) throw new HttpError(403, 'forbidden', 'this route needs an admin key')
    return next()
  })
  app.get('/v1/admin/budgets', async (c) => {
    const all = await budgets().list(identityOf(c).tenant)
    await record(c, 'budget-read')
    return c.json({ budgets: await shown(c, all) })
  })
  app.get('/v1/admin/budgets/:principal', async (c) => {
    const budget = await budgets().read(askerOf(c))
    await record(c, 'budget-read', budget)
    return c.json((await shown(c, [budget]))[0])
  })
  app.delete('/v1/admin/budgets/:principal', async (c) => {
    // Recorded first, so that no failure can leave a reset without its entry.
    await record(c, 'budget-reset', await budgets().read(askerOf(c)))
    return c.json((await shown(c, [await budgets().reset(askerOf(c))]))[0])
  })
  app.get('/v1/admin/decisions', (c) => page(c, 'decisions', auditLog.decisions.bind(auditLog)))
  app.get('/v1/admin/events', (c) => page(c, 'events', auditLog.events.bind(auditLog)))
  describeAdmin(app)
}
