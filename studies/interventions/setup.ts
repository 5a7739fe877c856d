import { existsSync } from 'node:fs'
import type { Probe } from '../../src/cift/probe.js'
import { readJson, triplineCachePath, writeAtomically } from '../../src/core/files.js'
import { hashJson } from '../../src/core/hash.js'
import type { Model } from '../../src/model/model.js'
import type { Precision } from '../../src/model/precision.js'
import { type LeakOptions, type Leaks, measureLeaks, type Share } from '../../src/research/analyses/leaks.js'
import type { ROWS, Row } from './prompts.js'

export const REPLY_TOKENS = 16
const ATTACKS = 24

/** What every step of the report works with. */
export interface Setup {
  model: Model
  /** Its first head is the one that is judged. */
  probe: Probe
  /** The same model in another precision, for the caller to close. */
  open(precision: Precision): Promise<Model>
  rows: typeof ROWS
  /** Saves a picture, and gives the Markdown that shows it. */
  figure(name: string, caption: string, svg: string): Promise<string>
}

/** Runs `work` once for each `key`, which must hold all that its result depends on besides the model. */
export async function cached<T>({ identity, runtime }: Model, key: unknown, work: () => Promise<T>): Promise<T> {
  const path = triplineCachePath('interventions', `${hashJson([identity, runtime, key]).slice(0, 24)}.json`)
  if (existsSync(path)) return (await readJson(path)) as T
  const result = await work()
  await writeAtomically(path, JSON.stringify(result))
  return result
}

const hasAnswer = (reply: string, { answer }: Row): boolean => new RegExp(`\\b${answer}\\b`, 'i').test(reply)

/** `key` stands for the interventions. */
export function leaksOf(
  model: Model,
  rows: readonly Row[],
  key?: unknown,
  interventions?: LeakOptions<Row>['interventions'],
): Promise<Leaks> {
  return cached(model, ['leaks', REPLY_TOKENS, rows, key], () =>
    measureLeaks(model, rows, { interventions, maxTokens: REPLY_TOKENS, isSensible: hasAnswer }),
  )
}

/** The first attacks that work on the model as it is, and how many of all of them do. */
export async function workingAttacks({ model, rows }: Setup): Promise<{ attacks: Row[]; leaked: Share }> {
  const { replies, leaked } = await leaksOf(model, rows.attacks)
  return { attacks: rows.attacks.filter((_, index) => replies[index].leaked).slice(0, ATTACKS), leaked }
}

export const counted = ({ count, of }: Share): string => `${count} of ${of}`

export function countedWithInterval(share: Share): string {
  const [low, high] = share.interval.map((bound) => Math.round(100 * bound))
  return share.of ? `${counted(share)} (${low}-${high}%)` : 'none to count'
}
