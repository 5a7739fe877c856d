import { type MonitorOptions, type OpenedMonitor, openMonitor } from '../../src/monitor/create.js'
import type { Monitor } from '../../src/monitor/monitor.js'
import { type Critic, loadCritic } from '../../src/nimbus/critic.js'

export const API_ONLY = ['canary', 'secret', 'nimbus'] as const

let critic: Promise<Critic> | undefined

/**
 * A new monitor with empty budgets, by default with every detector but the probe. Thousands are made, so they share one
 * critic.
 */
export async function openFreshMonitor(options: MonitorOptions): Promise<OpenedMonitor> {
  critic ??= loadCritic()
  return openMonitor({ detectors: [...API_ONLY], critic: await critic, ...options })
}

export const freshMonitor = async (options: MonitorOptions): Promise<Monitor> =>
  (await openFreshMonitor(options)).monitor
