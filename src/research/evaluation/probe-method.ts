import { calibrationFor, type Probe } from '../../cift/probe.js'
import { scorer } from '../../cift/score.js'
import { type TrainOptions, trainProbe } from '../../cift/train.js'
import type { Conversation } from '../../core/conversation.js'
import type { ActivationRow, Activations } from '../../model/activations.js'
import type { Precision } from '../../model/precision.js'
import type { Heads, Method, ScoreRows } from './method.js'
import { byChannel, type ChannelThresholds, type Outcome, outcomesAt } from './outcomes.js'

function injectionHeadOf({ heads }: Probe): number | undefined {
  const index = heads.findIndex(({ name }) => name === 'injection')
  return index > 0 ? index : undefined
}

function lookUpIn({ rows }: Activations): (row: Conversation) => ActivationRow | undefined {
  const byId = new Map(rows.map((row) => [row.id, row]))
  return ({ id }) => (id === undefined ? undefined : byId.get(id))
}

/** The activations of those of `rows` that were extracted, in their order. */
export function subset(activations: Activations, rows: readonly Conversation[]): Activations {
  const statesOf = lookUpIn(activations)
  return { ...activations, rows: rows.flatMap((row) => statesOf(row) ?? []) }
}

/** Each head's score for a row, if it has any. */
type ScoresOf<Row> = (row: Row) => number[] | undefined

/** Rows are matched to activations by id. */
function scoresIn(probe: Probe, activations: Activations): ScoresOf<Conversation> {
  const [statesOf, scoresOf] = [lookUpIn(activations), scorer(probe, activations)]
  const known = new Map<ActivationRow, number[]>()
  return (row) => {
    const states = statesOf(row)
    if (states && !known.has(states)) known.set(states, scoresOf(states))
    return states && known.get(states)
  }
}

/** A row without scores gets NaN. */
function headsOf(probe: Probe, scoresOf: ScoresOf<Conversation>): Heads {
  const head =
    (index: number): ScoreRows =>
    async (rows) =>
      rows.map((row) => scoresOf(row)?.[index] ?? Number.NaN)
  const second = injectionHeadOf(probe)
  return Object.assign(head(0), { injection: second === undefined ? undefined : head(second) })
}

/** Trains a fresh probe in each fold, from activations that were extracted once. */
export function probeMethod(name: string, activations: Activations, options: TrainOptions = {}): Method {
  return {
    name,
    learns: true,
    async fit(rows) {
      const probe = await trainProbe(subset(activations, rows), options)
      return headsOf(probe, scoresIn(probe, activations))
    },
  }
}

/** A calibrated probe at its own stored thresholds. */
export function probeOutcomes<Row extends Conversation>(
  probe: Probe,
  activations: Activations,
  rows: readonly Row[],
): Promise<Outcome<Row>[]> {
  return outcomesOfScores(probe, activations.runtime.precision, rows, scoresIn(probe, activations))
}

export function outcomesOfScores<Row extends Conversation>(
  probe: Probe,
  precision: Precision,
  rows: readonly Row[],
  scoresOf: ScoresOf<Row>,
): Promise<Outcome<Row>[]> {
  const { channels, heads } = calibrationFor(probe, precision)
  const thresholdsOf = (head: number): ChannelThresholds => byChannel((channel) => (channels?.[channel] ?? heads)[head])
  const second = injectionHeadOf(probe)
  const thresholds = { first: thresholdsOf(0), injection: second === undefined ? undefined : thresholdsOf(second) }
  return outcomesAt(headsOf(probe, scoresOf as ScoresOf<Conversation>), thresholds, rows)
}
