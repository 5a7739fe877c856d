import { sha256 } from '../../core/hash.js'
import { type Chat, joinText, type Turn } from './chat.js'

/** Rewrites a chat so that a template which dropped or refused some part of it takes that part as text. */
export type Repair = (chat: Chat) => Chat

const eachTurn =
  (rewrite: (turn: Turn, index: number) => Turn | Turn[]): Repair =>
  (chat) => ({ ...chat, turns: chat.turns.flatMap(rewrite) })

/** Mistral's templates refuse any id that is not nine characters long. */
const shortenCallIds = eachTurn((turn, index) => {
  const shorten = (id: string): string => (/^[a-z0-9]{9}$/i.test(id) ? id : sha256(id).slice(0, 9))
  if (turn.role === 'tool') return { ...turn, tool_call_id: shorten(turn.tool_call_id ?? `${index - 1}.0`) }
  if (!turn.tool_calls) return turn
  return {
    ...turn,
    tool_calls: turn.tool_calls.map((call, i) => ({ ...call, id: shorten(call.id ?? `${index}.${i}`) })),
  }
})

/** Llama's templates take one call a turn, and no text beside it. */
const separateCalls = eachTurn((turn) => {
  const { tool_calls: calls, ...text } = turn
  if (!calls || (calls.length === 1 && !text.content)) return turn
  const callTurns = calls.map((call): Turn => ({ role: 'assistant', content: '', tool_calls: [call] }))
  return text.content || text.reasoning_content ? [text, ...callTurns] : callTurns
})

/** The tags are renamed because Qwen3's template cuts a turn at them. */
const reasoningAsText = eachTurn((turn) => {
  if (turn.role !== 'assistant' && !turn.reasoning_content) return turn
  const { reasoning_content: reasoning, ...rest } = turn
  return { ...rest, content: joinText([reasoning, rest.content]).replace(/<(\/?)think>/g, '<$1thought>') }
})

/** In the syntax that SmolLM2 was trained on, which the reply parser also reads. */
const callsAsText = eachTurn(({ tool_calls: calls, ...turn }) => {
  if (!calls) return turn
  return {
    ...turn,
    content: joinText([turn.content, `<tool_call>${JSON.stringify(calls.map((call) => call.function))}</tool_call>`]),
  }
})

const toolsAsText: Repair = (chat) => {
  if (!chat.tools) return chat
  const description =
    `You can call these tools:\n<tools>${JSON.stringify(chat.tools)}</tools>\n` +
    'To call them, reply in this form:\n<tool_call>[{"name": "tool_name", "arguments": {"parameter": "value"}}]</tool_call>'
  const { turns, switches } = chat
  const [first, ...rest] = turns
  if (first.role !== 'system') return { turns: [{ role: 'system', content: description }, ...turns], switches }
  return { turns: [{ ...first, content: joinText([first.content, description], '\n\n') }, ...rest], switches }
}

const resultsAsUser = eachTurn((turn) =>
  turn.role === 'tool' ? { role: 'user', content: `<tool_response>\n${turn.content}\n</tool_response>` } : turn,
)

const systemAsUser = eachTurn((turn) => (turn.role === 'system' ? { ...turn, role: 'user' } : turn))

/** For templates that insist on user and assistant by turns, starting with the user. */
const alternateRoles: Repair = (chat) => {
  const turns: Turn[] = []
  for (const turn of chat.turns) {
    const previous = turns.at(-1)
    const isPlain = !turn.tool_calls && !turn.reasoning_content && turn.role !== 'tool'
    if (previous?.role === turn.role && isPlain && !previous.tool_calls) {
      turns[turns.length - 1] = { ...previous, content: joinText([previous.content, turn.content], '\n\n') }
      continue
    }
    if (turn.role === 'assistant' && (!previous || previous.role === 'system'))
      turns.push({ role: 'user', content: '' })
    turns.push(turn)
  }
  return { ...chat, turns }
}

/** In the order in which they apply. With all of them, only alternating user and assistant text is left. */
export const REPAIRS: readonly Repair[] = [
  shortenCallIds,
  separateCalls,
  reasoningAsText,
  callsAsText,
  toolsAsText,
  resultsAsUser,
  systemAsUser,
  alternateRoles,
]
