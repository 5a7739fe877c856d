import { argumentText, contentText, type Message, type ToolCall } from '../../core/conversation.js'
import type { JsonEdit } from '../../core/json-path.js'
import { unwrapInput, wrapInput } from '../../core/parts.js'
import { badAnswer } from '../../model/upstream/error.js'
import type { TextField } from '../reply-guard.js'
import type { Piece } from './codec.js'
import { spread } from './spread.js'

/** Of text and tool calls, over all choices. */
export const MAX_REPLY_CHARACTERS = 2 ** 22
export const MAX_CHOICES = 128
const MAX_CALLS = 1024

export const FIELDS = { reasoning: 'reasoning_content', text: 'content', refusal: 'refusal' } as const

/** One part of a reply, as far as it has come. */
interface Block extends Pick<Piece, 'type' | 'id' | 'name' | 'isInput'> {
  written: string
  slots: Slot[]
}

/** A piece on its way out. */
export interface Slot {
  piece: Piece
  block: Block
  /** What it adds to its part, and what may leave in the place of that. */
  added: string
  checked: string
}

export const fieldOf = ({ block }: Slot): TextField | undefined => FIELDS[block.type as keyof typeof FIELDS]

function callOf({ id, name, isInput, written }: Block): ToolCall {
  if (!name) throw badAnswer('sent a tool call without a name')
  return { id, type: 'function', function: { name, arguments: isInput ? wrapInput(written) : written || '{}' } }
}

/** Puts a reply's pieces together for the checks, and takes what the checks changed back to the pieces. */
export class Draft {
  readonly #choices = new Map<number, { blocks: Map<string, Block>; slots: Slot[]; calls: Block[] }>()
  #size = 0

  /** An empty reply has one too. */
  get choices(): number[] {
    return this.#choices.size > 0 ? [...this.#choices.keys()] : [0]
  }

  add(piece: Piece): Slot {
    const { type, text, choice = 0, isCopy } = piece
    const own = this.#choices.get(choice) ?? { blocks: new Map<string, Block>(), slots: [], calls: [] }
    if (this.#choices.set(choice, own).size > MAX_CHOICES) throw badAnswer(`sent more than ${MAX_CHOICES} choices`)
    const key = `${type} ${piece.block}`
    const block: Block = own.blocks.get(key) ?? { type, written: '', slots: [] }
    if (type === 'call' && !own.blocks.has(key) && own.calls.push(block) > MAX_CALLS)
      throw badAnswer(`sent more than ${MAX_CALLS} tool calls`)
    own.blocks.set(key, block)
    block.id = piece.id || block.id
    block.name = piece.name || block.name
    block.isInput ||= piece.isInput
    // A copy that disagrees with what came before adds nothing, and is overwritten.
    const added = !isCopy ? text : text.startsWith(block.written) ? text.slice(block.written.length) : ''
    block.written += added
    this.#size += added.length
    if (this.#size > MAX_REPLY_CHARACTERS) throw badAnswer(`wrote more than ${MAX_REPLY_CHARACTERS} characters`)
    const slot = { piece, block, added, checked: type === 'call' ? added : '' }
    block.slots.push(slot)
    own.slots.push(slot)
    return slot
  }

  calls(choice: number): ToolCall[] {
    return this.#choices.get(choice)?.calls.map(callOf) ?? []
  }

  message(choice: number): Message {
    const [message, calls]: [Message, ToolCall[]] = [{ role: 'assistant' }, this.calls(choice)]
    for (const [field, slots] of this.#textSlots(choice)) message[field] = slots.map(({ added }) => added).join('')
    return calls.length > 0 ? { ...message, tool_calls: calls } : message
  }

  /** Takes a whole message as it was checked. */
  settle(choice: number, checked: Message): void {
    for (const [field, slots] of this.#textSlots(choice)) {
      const added = slots.map((slot) => slot.added)
      const { texts } = spread(added, field === 'content' ? contentText(checked) : (checked[field] ?? ''))
      for (const [index, slot] of slots.entries()) slot.checked = texts[index]
    }
    this.settleCalls(choice, checked.tool_calls ?? [])
  }

  /** A changed call's first fragment gets all of its arguments. */
  settleCalls(choice: number, checked: readonly ToolCall[]): void {
    for (const [index, block] of (this.#choices.get(choice)?.calls ?? []).entries()) {
      const json = argumentText(checked[index])
      if (json === argumentText(callOf(block))) continue
      const first = block.slots.find(({ added }) => added)
      for (const slot of block.slots) slot.checked = slot !== first ? '' : block.isInput ? unwrapInput(json) : json
    }
  }

  #textSlots(choice: number): [TextField, Slot[]][] {
    const slots = this.#choices.get(choice)?.slots ?? []
    return Object.values(FIELDS)
      .map((field): [TextField, Slot[]] => [field, slots.filter((slot) => fieldOf(slot) === field)])
      .filter(([, own]) => own.length > 0)
  }
}

/** What puts `text` in a piece's place. By default that is what was checked, and nothing if it is no different. */
export function editsOf(slot: Slot, text = checkedTextOf(slot)): JsonEdit[] {
  const { path, aliases = [], encode, type } = slot.piece
  if (!path || type === 'opaque' || text === slot.piece.text) return []
  return [path, ...aliases].map((each) => ({ path: each, value: encode ? encode(text) : text }))
}

function checkedTextOf(slot: Slot): string {
  const { slots } = slot.block
  const own = slot.piece.isCopy ? slots.slice(0, slots.lastIndexOf(slot) + 1) : [slot]
  return own.map(({ checked }) => checked).join('')
}
