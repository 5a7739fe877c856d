import { createMonitor, type MonitorOptions } from '../../src/monitor/create.js'
import type { Monitor } from '../../src/monitor/monitor.js'
import { type Critic, loadCritic } from '../../src/nimbus/critic.js'

export const API_ONLY = ['canary', 'secret', 'nimbus'] as const

let critic: Promise<Critic> | undefined

/**
 * A new monitor with empty budgets, by default with every detector but the probe. Thousands are made, so they share one
 * critic.
 */
export async function freshMonitor(options: MonitorOptions): Promise<Monitor> {
  critic ??= loadCritic()
  return createMonitor({ detectors: [...API_ONLY], critic: await critic, ...options })
}
