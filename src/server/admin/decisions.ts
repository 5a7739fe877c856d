import { LRUCache } from 'lru-cache'
import { validate } from '../../core/json.js'
import type { DecisionMark, LoggedDecision, MarkLabel } from '../../monitor/audit.js'
import type { LogEntry } from '../../store/store.js'
import { readJson } from '../body.js'
import { withoutSecretNames } from '../echoes.js'
import { HttpError } from '../errors.js'
import { headlineOf, raisedBy, textOf } from '../explain.js'
import { type App, type Call, identityOf, type Service } from '../service.js'
import { stateOf } from '../state.js'
import { DecisionIndex, type Facets, facetsOf } from './decision-index.js'
import { pageOf, searchFor } from './paging.js'
import { type DecisionQuery, decisionQuery, markRequest, queryOf } from './schemas.js'

/** A decision as the admin routes give it. */
export interface ListedDecision extends LoggedDecision {
  cursor: string
  /** What was found, in one line. */
  summary: string
  raisedBy: string[]
  mark?: Pick<DecisionMark, 'label' | 'actor' | 'time'>
}

type Marks = Map<string, DecisionMark>

const MOST_INDEXED_TENANTS = 8
const INDEX_IDLE_MS = 3600_000
const MARK_BYTES = 1024

function matcherOf(query: DecisionQuery, marks: Marks): (facets: Facets) => boolean {
  const { action, stage, detector, principal, conversation, mark, since = 0, until = Infinity } = query
  const hasWords = searchFor(query.q)
  return (row) =>
    (!action || action.includes(row.action)) &&
    (!stage || row.stage === stage) &&
    (!detector || row.raisedBy.includes(detector)) &&
    (!principal || row.principal === principal) &&
    (!conversation || row.conversation === conversation) &&
    row.time >= since &&
    row.time < until &&
    (!mark || (marks.get(row.decisionId)?.label ?? 'none') === mark) &&
    hasWords(row.decisionId, row.principal, row.conversation, row.names)
}

export function addDecisions(app: App, service: Service): void {
  const { audit, lines } = stateOf(service)
  const indexes = new LRUCache<string, DecisionIndex>({
    max: MOST_INDEXED_TENANTS,
    ttl: INDEX_IDLE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    memoMethod: (tenant) => new DecisionIndex(audit, tenant, lines),
  })

  function listed(tenant: string, entries: LogEntry<LoggedDecision>[], marks: Marks) {
    const rows = entries.map(({ cursor, entry }): ListedDecision => {
      const mark = marks.get(entry.decisionId)
      return {
        cursor,
        ...entry,
        summary: textOf(headlineOf(entry, lines)),
        raisedBy: raisedBy(entry, lines),
        mark: mark && { label: mark.label, actor: mark.actor, time: mark.time },
      }
    })
    return withoutSecretNames(service, tenant, rows)
  }

  async function* matching(c: Call, query: DecisionQuery): AsyncGenerator<ListedDecision[]> {
    const { tenant } = identityOf(c)
    const marks = await audit.marks(tenant)
    const matches = matcherOf(query, marks)
    for await (const batch of indexes.memo(tenant).search(matches, query)) {
      c.req.raw.signal.throwIfAborted()
      // Matched again as it is shown, or a search could spell out a name that is redacted.
      yield (await listed(tenant, batch, marks)).filter((row) => matches(facetsOf(row, lines)))
    }
  }

  async function find(c: Call): Promise<LogEntry<LoggedDecision>> {
    const id = c.req.param('id')
    for await (const [found] of indexes.memo(identityOf(c).tenant).search(({ decisionId }) => decisionId === id, {})) {
      c.req.raw.signal.throwIfAborted()
      if (found) return found
    }
    throw new HttpError(404, 'not-found', "the tenant's audit log has no decision with this id; it may have expired")
  }

  async function answer(c: Call, found: LogEntry<LoggedDecision>): Promise<Response> {
    const { tenant } = identityOf(c)
    return c.json((await listed(tenant, [found], await audit.marks(tenant)))[0])
  }

  async function mark(c: Call, label?: MarkLabel): Promise<Response> {
    const found = await find(c)
    await audit.mark(found.entry, label, identityOf(c).name)
    return answer(c, found)
  }

  app.get('/v1/admin/decisions', async (c) => {
    const query = queryOf(c, decisionQuery)
    const { rows, next } = await pageOf(matching(c, query), query.limit)
    return c.json({ decisions: rows, next })
  })
  app.get('/v1/admin/decisions/:id', async (c) => answer(c, await find(c)))
  app.put('/v1/admin/decisions/:id/mark', async (c) =>
    mark(c, validate(markRequest, await readJson(c, MARK_BYTES), '').label),
  )
  app.delete('/v1/admin/decisions/:id/mark', (c) => mark(c))
}
