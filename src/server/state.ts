import { nimbusSettings } from '../nimbus/settings.js'
import type { BudgetLines } from './explain.js'
import type { Service } from './service.js'

/** What the admin routes, the console and alerts read from the monitor. */
export function stateOf(service: Pick<Service, 'monitorSettings' | 'audit' | 'vault' | 'budgets' | 'prober'>) {
  const { audit, vault, budgets, prober, monitorSettings: settings } = service
  const { budget, warnAt, sanitizeAt, tenantAlert } = nimbusSettings(settings)
  const lines: BudgetLines = {
    warn: warnAt * budget,
    sanitize: sanitizeAt * budget,
    block: budget,
    tenant: tenantAlert,
  }
  return { audit, vault, budgets, prober, settings, lines }
}
