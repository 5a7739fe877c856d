import type { RandomSource } from '../secrets/formats/format.js'
import type { HoneyModel } from './model.js'
import { sum } from './shrink.js'

function weightedIndex(weights: readonly number[], random: RandomSource): number {
  let left = random.below(sum(weights))
  let index = 0
  for (; left >= weights[index]; index++) left -= weights[index]
  return index
}

/** A body from the model, of the given length or of one that it draws. */
export function drawBody(model: HoneyModel, random: RandomSource, length?: number): string {
  const { alphabet, transitions } = model
  const wanted = length ?? model.bodyLengths[weightedIndex(model.lengths, random)]
  let body = ''
  for (let state = alphabet.length; body.length < wanted; body += alphabet[state]) {
    state = weightedIndex(transitions[state], random)
  }
  return body
}
