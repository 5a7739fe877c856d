import { isRecord } from '../../core/collections.js'
import { argumentText } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import { CallJoiner, callFragmentSchema } from '../../model/upstream/call-joiner.js'
import { recordsIn } from './reply.js'
import type { Substitutions } from './substitutions.js'

/** Past this, what is held leaves as it came. */
const MOST_HELD_BYTES = 64 * 2 ** 20
/** A blank line. A lone CR at the very end may be half of a CRLF, and its LF then opens the next event. */
const EVENT_END = /(?:\r\n|\n|\r(?!\n)){2}/g
const DATA_LINE = /(?<=^|[\r\n])data: ?([^\r\n]*)(\r\n|\n|\r|$)/g

type Json = Record<string, unknown>

export interface Filling {
  substitutions: Substitutions
  /** The calls then leave as they came. */
  onFailure(error: unknown): void
}

interface Fragment {
  /** Calls are joined apart for each choice, and for the legacy field. */
  lane: string
  call: Json
  callee: Json
}

function fragmentsOf(answer: unknown): Fragment[] {
  return recordsIn(isRecord(answer) && answer.choices).flatMap(({ index, delta, message }, position) => {
    const part = delta ?? message
    if (!isRecord(part)) return []
    const choice = delta ? (index ?? 0) : position
    const calls = recordsIn(part.tool_calls).map((call, at) => ({
      lane: `${choice}`,
      call: delta ? call : { ...call, index: at },
    }))
    return [...calls, { lane: `${choice} legacy`, call: { index: 0, function: part.function_call } }].flatMap(
      ({ lane, call }) => (isRecord(call.function) ? { lane, call, callee: call.function } : []),
    )
  })
}

/** Fills the calls in place: a call's first fragment gets all of its arguments. Gives the answers that changed. */
function fill(answers: unknown[], substitutions: Substitutions): Set<unknown> {
  const lanes = new Map<string, { joiner: CallJoiner; pieces: { answer: unknown; callee: Json }[][] }>()
  for (const answer of answers) {
    for (const { lane: name, call, callee } of fragmentsOf(answer)) {
      const lane = lanes.get(name) ?? { joiner: new CallJoiner(), pieces: [] }
      lanes.set(name, lane)
      const position = lane.joiner.add(callFragmentSchema.parse(call))
      lane.pieces[position] ??= []
      lane.pieces[position].push({ answer, callee })
    }
  }
  const changed = new Set<unknown>()
  for (const { joiner, pieces } of lanes.values()) {
    for (const [position, call] of joiner.callsSoFar().entries()) {
      const filled = substitutions.filled(call)
      if (filled === call) continue
      for (const [index, { answer, callee }] of pieces[position].entries()) {
        const text = index === 0 ? argumentText(filled) : ''
        callee.arguments = text && isRecord(callee.arguments) ? JSON.parse(text) : text
        changed.add(answer)
      }
    }
  }
  return changed
}

function tryFill(answers: unknown[], { substitutions, onFailure }: Filling): Set<unknown> {
  try {
    return fill(answers, substitutions)
  } catch (error) {
    onFailure(error)
    return new Set()
  }
}

/** A whole reply, with real values in its calls. It is the same bytes unless a call gets one. */
export async function* filledWhole(source: AsyncIterable<Buffer>, filling: Filling): AsyncGenerator<Buffer> {
  const held: Buffer[] = []
  let size = 0
  try {
    for await (const bytes of source) {
      held.push(bytes)
      size += bytes.length
      if (size > MOST_HELD_BYTES) yield* held.splice(0)
    }
  } catch (error) {
    yield* held
    throw error
  }
  const bytes = Buffer.concat(held)
  const answer = tryParseJson(bytes.toString())
  yield tryFill([answer], filling).size > 0 ? Buffer.from(JSON.stringify(answer)) : bytes
}

/** Each event with its own line ends. Latin-1 keeps every byte, wherever a character was cut. */
async function* rawEvents(source: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let rest = ''
  try {
    for await (const bytes of source) {
      rest += bytes.toString('latin1')
      let start = 0
      for (const { index, 0: end } of [...rest.matchAll(EVENT_END)]) {
        yield rest.slice(start, index + end.length)
        start = index + end.length
      }
      rest = rest.slice(start)
      if (rest.length <= MOST_HELD_BYTES) continue
      yield rest
      rest = ''
    }
  } finally {
    if (rest) yield rest
  }
}

const dataOf = (event: string): string =>
  Buffer.from([...event.matchAll(DATA_LINE)].map(([, data]) => data).join('\n'), 'latin1').toString()

function withData(event: string, answer: unknown): string {
  const lines = [`data: ${Buffer.from(JSON.stringify(answer)).toString('latin1')}`]
  return event.replace(DATA_LINE, (_line, _data, end: string) => (lines.length > 0 ? lines.pop() + end : ''))
}

/**
 * A stream, with real values in its calls. Where a value may go shows only in a whole call, so the events wait from the
 * first call to a tool that can get one until the stream is done. All events before that leave at once.
 */
export async function* filledStream(source: AsyncIterable<Buffer>, filling: Filling): AsyncGenerator<Buffer> {
  const { filledTools } = filling.substitutions
  // A name may come in pieces.
  const mayBeFilled = ({ callee: { name } }: Fragment): boolean =>
    typeof name === 'string' && name !== '' && filledTools.some((tool) => tool.startsWith(name))
  const held: { event: string; answer: unknown }[] = []
  let size = 0
  function* release(): Generator<Buffer> {
    const changed = tryFill(
      held.map(({ answer }) => answer),
      filling,
    )
    for (const { event, answer } of held.splice(0))
      yield Buffer.from(changed.has(answer) ? withData(event, answer) : event, 'latin1')
    size = 0
  }
  try {
    for await (const event of rawEvents(source)) {
      const data = dataOf(event)
      const answer = tryParseJson(data)
      const waits = held.length > 0 || fragmentsOf(answer).some(mayBeFilled)
      held.push({ event, answer })
      size += event.length
      if (!waits || data.trim() === '[DONE]' || size > MOST_HELD_BYTES) yield* release()
    }
  } finally {
    yield* release()
  }
}
