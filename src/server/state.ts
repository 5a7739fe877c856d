import { nimbusSettings } from '../nimbus/settings.js'
import type { BudgetLines } from './explain.js'
import type { Service } from './service.js'

/** What the admin routes, the console and alerts read from the monitor. */
export function stateOf({ monitor }: Pick<Service, 'monitor'>) {
  const { auditLog: audit, vault, budgets, prober, settings } = monitor.parts
  const { budget, warnAt, sanitizeAt, tenantAlert } = nimbusSettings(settings)
  const lines: BudgetLines = {
    warn: warnAt * budget,
    sanitize: sanitizeAt * budget,
    block: budget,
    tenant: tenantAlert,
  }
  return { audit, vault, budgets, prober, settings, lines }
}
