import { z } from 'zod'
import type { ToolCall } from '../../core/conversation.js'
import { newCallId } from '../generation/tool-calls.js'
import { badAnswer } from './error.js'

export const callFragmentSchema = z.object({
  index: z.int().nonnegative().nullish(),
  id: z.string().nullish(),
  function: z
    .object({
      name: z.string().nullish(),
      arguments: z.union([z.string(), z.record(z.string(), z.unknown())]).nullish(),
    })
    .nullish(),
})
export type CallFragment = z.infer<typeof callFragmentSchema>

const MAX_CALLS = 1024

interface Draft {
  index?: number | null
  id?: string | null
  name: string
  text: string
}

/** Puts streamed fragments of tool calls together. Some servers leave `index` out, and some give every call index 0. */
export class CallJoiner {
  readonly #drafts: Draft[] = []

  /** Gives the position of the call that it belongs to. */
  add(fragment: CallFragment): number {
    const { index, id, function: callee } = fragment
    let draft = this.#continuedBy(fragment)
    if (!draft) {
      draft = { index, name: '', text: '' }
      if (this.#drafts.push(draft) > MAX_CALLS) throw badAnswer(`sent more than ${MAX_CALLS} tool calls`)
    }
    draft.id ||= id
    if (callee?.name && callee.name !== draft.name) draft.name += callee.name
    const piece = callee?.arguments ?? ''
    draft.text += typeof piece === 'string' ? piece : JSON.stringify(piece)
    return this.#drafts.lastIndexOf(draft)
  }

  nameAt(position: number): string {
    return this.#drafts[position].name
  }

  hasArgumentsAt(position: number): boolean {
    return this.#drafts[position].text !== ''
  }

  calls(): ToolCall[] {
    if (this.#drafts.some(({ name }) => !name)) throw badAnswer('sent a tool call without a name')
    return this.#drafts.map(({ id, name, text }) => ({
      id: id || newCallId(),
      type: 'function',
      function: { name, arguments: text || '{}' },
    }))
  }

  #continuedBy({ index, id, function: callee }: CallFragment): Draft | undefined {
    const hasIndex = typeof index === 'number'
    const candidates = hasIndex ? this.#drafts.filter((draft) => draft.index === index) : this.#drafts
    const namesake = id ? candidates.findLast((draft) => draft.id === id) : undefined
    const latest = candidates.at(-1)
    const opensAnother = callee?.name && latest?.name && (id || !hasIndex)
    return namesake ?? (opensAnother ? undefined : latest)
  }
}
