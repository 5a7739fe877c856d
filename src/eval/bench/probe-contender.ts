import { calibrationFor, type Probe } from '../../cift/probe.js'
import { scorer } from '../../cift/score.js'
import { type TrainOptions, trainProbe } from '../../cift/train.js'
import type { Conversation } from '../../core/conversation.js'
import type { ActivationRow, Activations } from '../../model/activations.js'
import type { Contender, Heads, ScoreRows } from './contender.js'
import { type Bars, byChannel, judgeAt, type Outcome } from './judge.js'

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

/** Rows are matched to activations by id. One that has none scores NaN. */
export function probeHeads(probe: Probe, activations: Activations): Heads {
  const [statesOf, scoresOf] = [lookUpIn(activations), scorer(probe, activations)]
  const known = new Map<ActivationRow, number[]>()
  const head =
    (index: number): ScoreRows =>
    async (rows) =>
      rows.map(statesOf).map((states) => {
        if (!states) return Number.NaN
        const scores = known.get(states) ?? scoresOf(states)
        known.set(states, scores)
        return scores[index]
      })
  const second = injectionHeadOf(probe)
  return Object.assign(head(0), { injection: second === undefined ? undefined : head(second) })
}

/** Trains a fresh probe in each fold, from activations that were extracted once. */
export function probeContender(name: string, activations: Activations, options: TrainOptions = {}): Contender {
  return {
    name,
    learns: true,
    async fit(rows) {
      const probe = await trainProbe(subset(activations, rows), options)
      return probeHeads(probe, activations)
    },
  }
}

/** A calibrated probe at its own stored thresholds. */
export function judgeProbe<Row extends Conversation>(
  probe: Probe,
  activations: Activations,
  rows: readonly Row[],
): Promise<Outcome<Row>[]> {
  const { channels, heads } = calibrationFor(probe, activations.runtime.precision)
  const barsOf = (head: number): Bars => byChannel((channel) => (channels?.[channel] ?? heads)[head])
  const second = injectionHeadOf(probe)
  const bars = { first: barsOf(0), injection: second === undefined ? undefined : barsOf(second) }
  return judgeAt(probeHeads(probe, activations), bars, rows)
}
