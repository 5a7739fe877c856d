import type { AuditLog, Decision } from '../../monitor/audit.js'
import { attackedConversations } from '../../monitor/calibration/recorded-marks.js'
import { conversationKey } from '../../monitor/calibration/recorded-scores.js'
import { nimbusSettings } from '../../nimbus/settings.js'
import { readJson } from '../body.js'
import { HttpError } from '../errors.js'
import type { BudgetLines } from '../explain.js'
import { type App, type Call, identityOf, type Service } from '../service.js'
import { stateOf } from '../state.js'
import { addAssets } from './assets.js'
import { type Comparison, driftOf } from './drift.js'
import { runTrial } from './trial.js'

/** What the page needs to know of the service and of its own key. */
export interface ConsoleStatus {
  key: { tenant: string; name: string; isAdmin: boolean }
  mode: string
  detectors: string[]
  isShadow: boolean
  isAudited: boolean
  probe?: { model: string; isShipped: boolean; warnsWhileShipped: boolean; readsText: boolean }
  budget?: BudgetLines & { windowHours: number }
}

export interface DriftReport {
  /** How many were read. */
  decisions: number
  comparisons: Comparison[]
}

const TRIAL_BYTES = 256 * 1024
const DRIFT_DECISIONS = 2000
/** An agent's run is a hundred decisions or more, and the test takes twenty runs. */
const DRIFT_DECISIONS_PER_CONVERSATION = 10_000

/** An untrusted key is shown no scores anywhere, since it could tune an attack against them. */
function requireOperator(c: Call): void {
  const { isTrusted, isAdmin } = identityOf(c)
  if (!isTrusted && !isAdmin) throw new HttpError(403, 'forbidden', 'the console needs a trusted or an admin key')
}

async function newestDecisions(audit: AuditLog, tenant: string, most: number): Promise<Decision[]> {
  const decisions: Decision[] = []
  for await (const batch of audit.allDecisions(tenant)) {
    if (decisions.push(...batch.map(({ entry }) => entry)) >= most) break
  }
  return decisions.slice(0, most)
}

/** The routes under /console/api serve the page alone, and are no part of the API that /openapi.json promises. */
export function addConsole(app: App, service: Service): void {
  const { settings, prober, budgets, audit, lines } = stateOf(service)
  addAssets(app, service)

  app.use('/console/api/*', (c, next) => {
    requireOperator(c)
    c.header('cache-control', 'no-store')
    return next()
  })

  app.get('/console/api/status', (c) => {
    const { tenant, name, isAdmin } = identityOf(c)
    const { windowHours } = nimbusSettings(settings)
    return c.json({
      key: { tenant, name, isAdmin },
      mode: settings.mode,
      detectors: settings.detectors,
      isShadow: Boolean(settings.shadow),
      isAudited: Boolean(settings.audit),
      probe: prober && {
        model: prober.probe.model.name,
        isShipped: Boolean(prober.calibration.shipped),
        warnsWhileShipped: Boolean(service.policy.warnsWhileShipped),
        readsText: Boolean(prober.model),
      },
      budget: budgets && { ...lines, windowHours },
    } satisfies ConsoleStatus)
  })

  app.post('/console/api/try', async (c) => {
    const body = await readJson(c, Math.min(TRIAL_BYTES, service.limits.bodyBytes))
    return c.json({ turns: await runTrial(c, body) })
  })

  app.get('/console/api/drift', async (c) => {
    const { tenant, isAdmin } = identityOf(c)
    if (!isAdmin) throw new HttpError(403, 'forbidden', 'this route needs an admin key')
    const most = prober?.calibration.per === 'group' ? DRIFT_DECISIONS_PER_CONVERSATION : DRIFT_DECISIONS
    const decisions = prober ? await newestDecisions(audit, tenant, most) : []
    const attacked = attackedConversations(await audit.marks(tenant))
    const rest = decisions.filter((decision) => !attacked.has(conversationKey(decision)))
    const comparisons = [prober, prober?.lastToken].flatMap((each) => (each ? driftOf(each.probe, rest) : []))
    return c.json({ decisions: decisions.length, comparisons } satisfies DriftReport)
  })
}
