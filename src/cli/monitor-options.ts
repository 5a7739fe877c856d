// Shared by the commands that run a monitor.

import type { Command } from 'commander'
import type { Conversation } from '../core/conversation.js'
import { locate } from '../core/errors.js'
import { readRows } from '../core/records.js'
import { parseConversationRow, type RowOptions } from '../core/row-fields.js'
import type { Verdict } from '../core/verdict.js'
import { GUARDS } from '../guards/settings.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { createMonitor } from '../monitor/create.js'
import type { Monitor } from '../monitor/monitor.js'
import type { MonitorSettings } from '../monitor/settings.js'
import { readConfig } from '../server/config.js'
import { reportFailedRow } from './failed-rows.js'
import { addRunOptions, MODEL_HELP, type RunFlags } from './options.js'
import { onProgress, onWarning, printable } from './terminal.js'

export interface MonitorFlags extends RunFlags, Pick<MonitorSettings, 'detectors'> {
  probe?: string
  config?: string
  /** For a command that sees no reply, and so need not load the guards' model. */
  withoutGuards?: boolean
}

export function addMonitorOptions(command: Command): Command {
  return addRunOptions(
    command
      .option('--model <name>', `${MODEL_HELP} (default: the probe's, or ${DEFAULT_MODEL})`)
      .option('--probe <file>', 'a trained probe (default: the one that ships for the model)')
      .option('--config <file>', 'settings in YAML or JSON; flags win over it'),
  )
}

export async function monitorFrom({ config, withoutGuards, ...flags }: MonitorFlags): Promise<Monitor> {
  const settings = { ...(config ? await readConfig(config) : {}), ...flags }
  const others = settings.detectors?.filter((name) => !GUARDS.some((guard) => guard === name))
  if (withoutGuards && others?.length) settings.detectors = others
  // A file of rows must not spend the budgets of a service that shares its config.
  return createMonitor({ ...settings, store: 'memory', onProgress, onWarning })
}

export function describeVerdict({ action, evidence }: Verdict): string {
  const reasons = evidence.map(
    ({ detector, head, advisory, score, threshold, pValue, flagged }) =>
      `${advisory && head ? printable(head) : detector} ${score.toFixed(2).padStart(5)} ${flagged ? '> ' : '<='} ${threshold.toFixed(2)}${pValue === undefined ? '' : `, p = ${pValue.toFixed(4)}`}`,
  )
  return `${action.padEnd(5)}  ${reasons.join('; ')}`
}

export async function forEachConversation(
  file: string,
  { columns, ...flags }: MonitorFlags & RowOptions,
  use: (monitor: Monitor, conversation: Conversation) => Promise<void>,
): Promise<void> {
  let monitor: Monitor | undefined
  for await (const row of readRows(file, parseConversationRow, { columns })) {
    const { place, value, error } = row
    if (error) {
      await reportFailedRow(row, error)
      continue
    }
    monitor ??= await monitorFrom(flags) // only now, so that a wrong file name costs no download
    await use(monitor, value).catch((cause) => reportFailedRow(row, locate(cause, place)))
  }
  await monitor?.close()
}
