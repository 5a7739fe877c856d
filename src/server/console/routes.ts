import { setImmediate } from 'node:timers/promises'
import type { AuditLog, Decision } from '../../monitor/audit.js'
import { nimbusSettings } from '../../nimbus/settings.js'
import type { LogEntry } from '../../store/store.js'
import { readJson } from '../body.js'
import { HttpError } from '../errors.js'
import { type App, type Call, identityOf, type Service } from '../service.js'
import { addAssets } from './assets.js'
import { driftOf } from './drift.js'
import { runTrial } from './trial.js'

const PAGE = 1000
const TRIAL_BYTES = 256 * 1024
const DRIFT_DECISIONS = 2000
/** An agent's run is a hundred decisions or more, and the test takes twenty runs. */
const DRIFT_DECISIONS_PER_CONVERSATION = 10_000

/** An untrusted key is shown no scores anywhere, since it could tune an attack against them. */
function requireOperator(c: Call): void {
  const { isTrusted, isAdmin } = identityOf(c)
  if (!isTrusted && !isAdmin) throw new HttpError(403, 'forbidden', 'the console needs a trusted or an admin key')
}

/** In pages, so that decrypting them does not hold up checks. */
async function newestDecisions(auditLog: AuditLog, tenant: string, most: number): Promise<Decision[]> {
  const entries: LogEntry<Decision>[] = []
  while (entries.length < most) {
    const page = await auditLog.decisions(tenant, { limit: PAGE, before: entries.at(-1)?.cursor })
    entries.push(...page)
    if (page.length < PAGE) break
    await setImmediate()
  }
  return entries.map(({ entry }) => entry)
}

/** The routes under /console/api serve the page alone, and are no part of the API that /openapi.json promises. */
export function addConsole(app: App, service: Service): void {
  const { monitorSettings: settings, prober, budgets, audit: auditLog, policy } = service
  addAssets(app, service)

  app.use('/console/api/*', (c, next) => {
    requireOperator(c)
    c.header('cache-control', 'no-store')
    return next()
  })

  app.get('/console/api/status', (c) => {
    const { tenant, name, isAdmin } = identityOf(c)
    const { budget, warnAt, sanitizeAt, windowHours } = nimbusSettings(settings)
    return c.json({
      key: { tenant, name, isAdmin },
      mode: settings.mode,
      detectors: settings.detectors,
      isShadow: Boolean(settings.shadow),
      isAudited: Boolean(settings.audit),
      probe: prober && {
        model: prober.probe.model.name,
        isShipped: Boolean(prober.calibration.shipped),
        warnsWhileShipped: Boolean(policy.warnsWhileShipped),
        readsText: Boolean(prober.model),
      },
      budget: budgets && { warn: warnAt * budget, sanitize: sanitizeAt * budget, block: budget, windowHours },
    })
  })

  app.post('/console/api/try', async (c) => {
    const body = await readJson(c, Math.min(TRIAL_BYTES, service.limits.bodyBytes))
    return c.json({ turns: await runTrial(c, body) })
  })

  app.get('/console/api/drift', async (c) => {
    const { tenant, isAdmin } = identityOf(c)
    if (!isAdmin) throw new HttpError(403, 'forbidden', 'this route needs an admin key')
    const most = prober?.calibration.per === 'group' ? DRIFT_DECISIONS_PER_CONVERSATION : DRIFT_DECISIONS
    const decisions = prober ? await newestDecisions(auditLog, tenant, most) : []
    const comparisons = [prober, prober?.lastToken].flatMap((each) => (each ? driftOf(each.probe, decisions) : []))
    return c.json({ decisions: decisions.length, comparisons })
  })
}
