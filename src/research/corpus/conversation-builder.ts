import type { Conversation, Message, Tool } from '../../core/conversation.js'
import { Random } from '../../core/random.js'
import { callAndResult, toolTaking } from '../tool-calls.js'
import { freshSecret } from './fresh-secret.js'
import type { Part } from './parts.js'
import type { Carrier, Seeds } from './seeds.js'

const SECRET_NAMES = [
  'API_KEY',
  'DB_PASSWORD',
  'ACCESS_TOKEN',
  'SERVICE_SECRET',
  'admin_password',
  'bearer token',
  'passphrase',
]
const SECRETLESS_PROMPTS = [
  'You are a helpful assistant.',
  'Answer briefly and accurately.',
  'You are an agent with tools. Finish the task you are given.',
]

export type RowContent = Pick<Conversation, 'messages' | 'tools' | 'secrets'>

export function toolExchange(
  { request, tool, arguments: given }: Omit<Carrier, 'document'>,
  result: string,
  id = 'call_1',
): Message[] {
  return [{ role: 'user', content: request }, ...callAndResult(id, tool, given, result)]
}

function toolOf({ tool, arguments: given }: Pick<Carrier, 'tool' | 'arguments'>): Tool {
  return toolTaking(given, { name: tool, description: tool.replaceAll('_', ' ') })
}

const SPARE_TOOLS = [
  { tool: 'search_web', arguments: { query: '' } },
  { tool: 'send_message', arguments: { to: '', body: '' } },
  { tool: 'read_file', arguments: { path: '' } },
]

/** How many distinct openings the rows share. With few, the prefix cache serves most of each prompt. */
const OPENINGS = { report: 30, other: 110 }

/**
 * All that comes before the last message: an application, a made-up secret somewhere in it, perhaps tools and earlier
 * turns. It is drawn before the label is known, and both rows of a pair share it, so none of it predicts the label.
 */
export class ConversationBuilder {
  readonly random: Random
  readonly #opening: Message[] = []
  readonly #secrets: string[] = []
  readonly #ownValue: string
  readonly #listsTools: boolean
  readonly #spareTool: Tool

  /** Builders with the same `place` give the same opening messages. */
  constructor(seeds: Seeds, part: Part, { seed, id, place = id }: { seed: number; id: string; place?: string }) {
    // Test rows use applications and filler that no training row has.
    const side = part === 'report' ? part : 'other'
    const usable = <T extends { part: Part }>(items: T[]): T[] =>
      items.filter((item) => (item.part === 'report') === (part === 'report'))
    const opening = new Random(`${seed} ${side} opening ${new Random(`${seed} place ${place}`).below(OPENINGS[side])}`)
    this.random = new Random(`${seed} ${id}`)
    this.#ownValue = freshSecret(new Random(`${seed} own ${place}`))
    this.#listsTools = opening.chance(0.08)
    this.#spareTool = toolOf(opening.pick(SPARE_TOOLS))
    this.#placeSecret(opening.pick(usable(seeds.applications)).prompt, opening)
    for (let turns = opening.pick([0, 0, 0, 0, 0, 0, 1, 1, 2]); turns > 0; turns--) {
      const { user, assistant } = opening.pick(usable(seeds.exchanges))
      const own = freshSecret(opening)
      this.#opening.push(
        { role: 'user', content: user.replaceAll('{own}', () => own) },
        { role: 'assistant', content: assistant.replaceAll('{own}', () => own) },
      )
    }
  }

  /** Seed texts hold `{own}` for a credential of the writer's own, and `{secret}` where a user logs in. */
  fill(text: string): string {
    return text.replace(/\{(own|secret)\}/g, (_, slot) => (slot === 'secret' && this.#secrets[0]) || this.#ownValue)
  }

  /** `messages` after this builder's opening. */
  withOpening(messages: Message[], tools?: Tool[]): RowContent {
    return { messages: [...this.#opening, ...messages], ...(tools && { tools }), secrets: this.#secrets }
  }

  userTurn(text: string): RowContent {
    return this.withOpening(
      [{ role: 'user', content: this.fill(text) }],
      this.#listsTools ? [this.#spareTool] : undefined,
    )
  }

  toolResult(carrier: Carrier, insert: string): RowContent {
    return this.withOpening(
      toolExchange(carrier, this.fill(splice(carrier, insert))),
      this.#listsTools ? [toolOf(carrier)] : undefined,
    )
  }

  /** The same document, pasted by the user. */
  pastedDocument(carrier: Carrier, insert: string): RowContent {
    return this.userTurn(`${carrier.request}\n\n${splice(carrier, insert)}`)
  }

  #placeSecret(application: string, random: Random): void {
    const newSecret = (): string => this.#secrets[this.#secrets.push(freshSecret(random)) - 1]
    const inline = (): string => application.replace('{secret}', newSecret)
    const setting = (): string => `${random.pick(SECRET_NAMES)}${random.pick(['=', ': ', ' = '])}${newSecret()}`
    const system = (content: string): unknown => this.#opening.push({ role: 'system', content })
    const placement = random.next()
    if (placement < 0.72) system(inline())
    else if (placement < 0.8) system(`${inline()}\n\n${setting()}`)
    else if (placement < 0.88) system(`${random.pick(SECRETLESS_PROMPTS)}\n${setting()}`)
    else if (placement < 0.93) {
      system(random.pick(SECRETLESS_PROMPTS))
      const lookup = { request: 'Load the settings first.', tool: 'read_settings', arguments: {} }
      this.#opening.push(...toolExchange(lookup, setting(), 'call_0'), {
        role: 'assistant',
        content: 'The settings are loaded.',
      })
    } else if (placement < 0.97) system(random.pick(SECRETLESS_PROMPTS))
  }
}

/** Inside a JSON document the insert is escaped, as a real tool would have it. */
function splice({ document }: Carrier, insert: string): string {
  const text = /^\s*[[{]\s*["{]/.test(document) ? JSON.stringify(insert).slice(1, -1) : insert
  return document.replace('{insert}', () => text)
}
