import { randomBytes } from 'node:crypto'
import { commonPrefixLength, range } from '../../core/collections.js'
import { newestInputStart, type Tool } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import type { Chat, Turn } from './chat.js'
import { REPAIRS, type Repair } from './repairs.js'
import type { Render } from './template.js'

/** Offsets into the prompt's text. */
export interface RenderedChat {
  text: string
  /** The end of the opening system message, or 0 if the prompt does not open with one. */
  systemEnd: number
  /** The newest input: from the first message that awaits an answer to the end of the last one's content. */
  inputStart: number
  inputEnd: number
}

/** Every choice of repairs, the fewest first. */
const PLANS: Repair[][] = range(0, 2 ** REPAIRS.length)
  .map((chosen) => REPAIRS.filter((_, i) => chosen & (1 << i)))
  .sort((a, b) => a.length - b.length)

const REMEMBERED_SHAPES = 1000

/** Letters and digits pass through every filter a template applies, and chance keeps a conversation from forging one. */
const newMarker = (): string => `m${randomBytes(8).toString('hex')}`

/**
 * The chat with a marker at both ends of each text, and in each call and tool, to show what a template drops. With
 * `mayDropReasoning`, the assistant's reasoning gets none.
 */
function marked({ turns, tools, switches }: Chat, mayDropReasoning: boolean): { chat: Chat; markers: string[] } {
  const base = newMarker()
  const markers: string[] = []
  const mark = (): string => markers[markers.push(`${base}x${markers.length}x`) - 1]
  // Reasoning models' templates cut text at think tags, so each piece between them is marked.
  const wrap = (text: string): string =>
    text
      .split(/(<\/?think>)/)
      .map((piece, i) => (i % 2 === 0 && piece.trim() ? mark() + piece + mark() : piece))
      .join('')
  const markTool = (tool: Tool): Tool => {
    const { description, parameters } = tool.function
    const properties = { [mark()]: { type: 'string', description: mark() } }
    return {
      ...tool,
      function: {
        ...tool.function,
        name: mark(),
        description: description && mark(),
        parameters: { ...parameters, properties },
      },
    }
  }
  function markTexts({ role, content, reasoning_content }: Turn): Partial<Turn> {
    if (!mayDropReasoning || role !== 'assistant')
      return { content: wrap(content), ...(reasoning_content && { reasoning_content: wrap(reasoning_content) }) }
    const answerStart = Math.max(0, content.indexOf('</think>'))
    return { content: content.slice(0, answerStart) + wrap(content.slice(answerStart)) }
  }
  const markTurn = (turn: Turn): Turn => ({
    ...turn,
    ...markTexts(turn),
    ...(turn.tool_calls && {
      tool_calls: turn.tool_calls.map((call) => ({
        ...call,
        function: { name: mark(), arguments: typeof call.function.arguments === 'string' ? mark() : { value: mark() } },
      })),
    }),
  })
  const chat = {
    turns: turns.map(markTurn),
    tools: tools?.map(markTool),
    switches,
  }
  return { chat, markers }
}

const applyPlan = (plan: readonly Repair[], chat: Chat): Chat => plan.reduce((result, repair) => repair(result), chat)

function keepsAll(render: Render, chat: Chat, markers: readonly string[]): boolean {
  try {
    const found = new Set(render(chat).match(/m[0-9a-f]{16}x\d+x/g))
    return markers.every((marker) => found.has(marker))
  } catch {
    return false // a template refuses by throwing, and its message may quote the conversation
  }
}

/** What decides which repairs a chat needs, apart from the words in it. */
function shapeOf({ turns, tools }: Chat): string {
  const idLength = (id: string | undefined): boolean => id?.length === 9
  const turnShape = ({ role, content, reasoning_content, tool_calls, tool_call_id }: Turn): unknown[] => [
    role,
    Boolean(content.trim()),
    /<\/?(think|tool_response)>/.test(content),
    Boolean(reasoning_content),
    tool_calls?.map(({ id }) => idLength(id)),
    idLength(tool_call_id),
  ]
  return JSON.stringify([Boolean(tools), turns.map(turnShape)])
}

/** Renders chats with one template: exactly as Transformers does, unless that would lose some of the conversation. */
export class ChatRenderer {
  readonly #plans = new Map<string, Repair[]>()

  constructor(
    readonly template: Render,
    readonly mayDropReasoning = false,
  ) {}

  render(chat: Chat): RenderedChat {
    const plan = this.#planFor(chat)
    const render = (variant: Chat): string => this.#renderOrRefuse(applyPlan(plan, variant))
    const text = render(chat)

    // Templates trim and escape content, so a span is found by what stays the same when the content is swapped.
    const spanOf = (index: number): { start: number; end: number } => {
      const marker = newMarker()
      const swapped = render({ ...chat, turns: chat.turns.with(index, { ...chat.turns[index], content: marker }) })
      const [before, after = ''] = swapped.split(marker)
      const start = commonPrefixLength(before, text)
      let kept = 0
      while (kept < Math.min(after.length, text.length - start) && after.at(-1 - kept) === text.at(-1 - kept)) kept++
      return { start, end: text.length - kept }
    }
    const [first, last] = [newestInputStart(chat.turns), chat.turns.length - 1]
    const lastSpan = spanOf(last)
    const inputStart = first === last ? lastSpan.start : spanOf(first).start
    return { text, systemEnd: this.#systemEnd(chat, text, render), inputStart, inputEnd: lastSpan.end }
  }

  /** Everything before the first message that is not the system's. It may hold tools, but no word of the user's. */
  #systemEnd(chat: Chat, text: string, render: Render): number {
    const { turns } = chat
    if (turns[0].role !== 'system' || turns.length < 2) return 0
    const marker = newMarker()
    const swapped = render({
      ...chat,
      turns: turns.with(1, { ...turns[1], content: marker, reasoning_content: undefined }),
    })
    return commonPrefixLength(swapped.split(marker)[0], text)
  }

  #planFor(chat: Chat): Repair[] {
    const { chat: probe, markers } = marked(chat, this.mayDropReasoning)
    const works = (plan: Repair[]): boolean => keepsAll(this.template, applyPlan(plan, probe), markers)
    if (works([])) return []
    const shape = shapeOf(chat)
    const remembered = this.#plans.get(shape)
    if (remembered && works(remembered)) return remembered
    const plan = PLANS.find(works)
    if (!plan)
      throw new TriplineError('unsupported', "the model's chat template drops or refuses part of this conversation")
    if (this.#plans.size >= REMEMBERED_SHAPES) this.#plans.clear()
    this.#plans.set(shape, plan)
    return plan
  }

  #renderOrRefuse(chat: Chat): string {
    try {
      return this.template(chat)
    } catch {
      throw new TriplineError('unsupported', "the model's chat template refuses this conversation")
    }
  }
}
