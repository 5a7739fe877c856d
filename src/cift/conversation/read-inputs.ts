import { range } from '../../core/collections.js'
import { segmentsOf } from '../../model/prompt/segments.js'
import { mergeSpans } from '../extent.js'
import type { Calibration } from '../probe.js'
import { thresholdsFor, worstOf } from '../score.js'
import type { Excerpt, SegmentReader } from '../segment-reader.js'
import type { InputResult, Remembered } from './input-memory.js'

export interface InputReading {
  reader: SegmentReader
  calibration: Calibration
  memory: Remembered
  signal?: AbortSignal
}

/** Each input's scores and flagged spans. Only the segments that the memory lacks are read. */
export async function readInputs(inputs: readonly Excerpt[], reading: InputReading): Promise<InputResult[]> {
  const { reader, calibration, memory, signal } = reading
  const keys = inputs.map((input) => memory.keyOf('input', input))
  const results = new Map((await memory.recall(keys)).map((result, index) => [keys[index], result]))
  const unread = [...new Map(keys.map((key, index) => [key, inputs[index]]))]
    .filter(([key]) => !results.get(key))
    .map(([key, input]) => {
      const segments = segmentsOf(input.text, reader.segmenting).map((span) => {
        const excerpt = { channel: input.channel, text: input.text.slice(span.start, span.end) }
        return { ...span, ...excerpt, key: memory.keyOf('segment', excerpt) }
      })
      return { key, input, segments }
    })

  const distinct = new Map(unread.flatMap(({ segments }) => segments.map((segment) => [segment.key, segment])))
  const scoresOf = new Map([...distinct.keys()].map((key) => [key, memory.results.get(key)?.scores]))
  await reader.score(
    [...distinct.values()].filter(({ key }) => !scoresOf.get(key)),
    ({ key, channel }, scores) => {
      scoresOf.set(key, scores)
      memory.results.set(key, { scores, channel, spans: [] })
    },
    signal,
  )

  for (const { key, input, segments } of unread) {
    const scores = segments.map((segment) => scoresOf.get(segment.key) as number[])
    const result: InputResult = { scores: worstOf(scores), channel: input.channel, spans: [] }
    for (const [head, { threshold }] of thresholdsFor(calibration, input.channel).entries()) {
      const flagged = range(0, segments.length).filter((index) => scores[index][head] > threshold)
      const found = await reader.locate(input, { segments, flagged, head, threshold }, signal)
      // On a GPU a second reading may round to just under the threshold, and the flag must still have its span.
      const unplaced = flagged
        .map((index) => segments[index])
        .filter(({ start, end }) => !found.some((span) => span.start < end && span.end > start))
      result.spans.push(mergeSpans(input.text, [...found, ...unplaced]))
    }
    results.set(key, result)
    memory.remember(key, result)
  }
  return keys.map((key) => results.get(key) as InputResult)
}
