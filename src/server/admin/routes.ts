import { withoutSecretNames } from '../echoes.js'
import { HttpError } from '../errors.js'
import { type App, identityOf, type Service } from '../service.js'
import { stateOf } from '../state.js'
import { addBudgets } from './budgets.js'
import { addDecisions } from './decisions.js'
import { describeAdmin } from './openapi.js'
import { pageQuery, queryOf } from './schemas.js'

export function addAdmin(app: App, service: Service): void {
  const { audit } = stateOf(service)
  app.use('/v1/admin/*', (c, next) => {
    if (!identityOf(c).isAdmin) throw new HttpError(403, 'forbidden', 'this route needs an admin key')
    c.header('cache-control', 'no-store')
    return next()
  })
  addBudgets(app, service)
  addDecisions(app, service)
  app.get('/v1/admin/events', async (c) => {
    const { tenant } = identityOf(c)
    const page = queryOf(c, pageQuery)
    const rows = (await audit.events(tenant, page)).map(({ cursor, entry }) => ({ cursor, ...entry }))
    const next = rows.length === page.limit ? rows[page.limit - 1].cursor : null
    return c.json({ events: await withoutSecretNames(service, tenant, rows), next })
  })
  describeAdmin(app)
}
