// For a probe that was trained on whole prompts: each turn is read after all that came before it, as far as that fits.

import { groupBy } from '../../core/collections.js'
import { type Conversation, channelOf } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import type { InputText } from '../../core/input-texts.js'
import { thresholdsFor } from '../score.js'
import type { InputResult } from './input-memory.js'
import { type InputReading, readInputs } from './read-inputs.js'

export interface TurnReading extends InputReading {
  /** Each head's score for a prompt's newest input. */
  scoresOf(prompt: Conversation): Promise<number[]>
}

/** Undefined for a prompt that is longer than the model's window. */
async function readWhole(
  prompt: Conversation,
  inputs: readonly InputText[],
  reading: TurnReading,
): Promise<InputResult[] | undefined> {
  const { calibration, memory } = reading
  const scores = await reading.scoresOf(prompt).catch((error) => {
    if (!(error instanceof TriplineError && error.code === 'too-long')) throw error
  })
  if (!scores) return undefined
  const channel = channelOf(prompt)
  const thresholds = thresholdsFor(calibration, channel)
  const keys = inputs.map((input) => memory.keyOf('input', input))
  const recalled = await memory.recall(keys)
  return inputs.map((input, index) => {
    const known = recalled[index]
    // More text in the same turn may pull a score down, and must not clear what was flagged.
    const kept = scores.map((score, head) =>
      known?.spans[head].length && score <= thresholds[head].threshold ? known.scores[head] : score,
    )
    const spans = thresholds.map(({ threshold }, head) =>
      kept[head] > threshold ? [{ start: 0, end: input.text.length }] : [],
    )
    const result = { scores: kept, spans, channel }
    memory.remember(keys[index], result)
    return result
  })
}

/** A prompt's newest `inputs` share its scores, and are flagged whole. Past the model's window they go in segments. */
export async function readTurn(
  prompt: Conversation,
  inputs: readonly InputText[],
  reading: TurnReading,
): Promise<InputResult[]> {
  return (await readWhole(prompt, inputs, reading)) ?? readInputs(inputs, reading)
}

/** The inputs that have been answered. Only a turn with a text that the memory lacks is read. */
export async function readEarlierTurns(
  conversation: Conversation,
  inputs: readonly InputText[],
  reading: TurnReading,
): Promise<InputResult[]> {
  const { messages } = conversation
  const { memory } = reading
  const answerTo = ({ message = 0 }: InputText): number => {
    let index = message
    while (index < messages.length && messages[index].role !== 'assistant') index++
    return index
  }
  const results: InputResult[] = []
  for (const [end, turn] of groupBy(inputs, answerTo)) {
    const known = (await memory.recall(turn.map((input) => memory.keyOf('input', input)))).flatMap((each) => each ?? [])
    const read =
      known.length === turn.length
        ? known
        : await readWhole({ ...conversation, messages: messages.slice(0, end) }, turn, reading)
    // No later turn fits either.
    if (!read) return results.concat(await readInputs(inputs.slice(results.length), reading))
    for (const result of read) results.push(result)
  }
  return results
}
