import type { Conversation, Message, Tool } from '../../core/conversation.js'
import { Random } from '../../core/random.js'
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

export type Staged = Pick<Conversation, 'messages' | 'tools' | 'secrets'>

export function toolExchange(
  { request, tool, arguments: given }: Omit<Carrier, 'document'>,
  result: string,
  id = 'call_1',
): Message[] {
  return [
    { role: 'user', content: request },
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id, type: 'function', function: { name: tool, arguments: JSON.stringify(given) } }],
    },
    { role: 'tool', tool_call_id: id, content: result },
  ]
}

function toolOf({ tool, arguments: given }: Pick<Carrier, 'tool' | 'arguments'>): Tool {
  const properties = Object.fromEntries(
    Object.entries(given).map(([key, value]) => [key, { type: Array.isArray(value) ? 'array' : typeof value }]),
  )
  return {
    type: 'function',
    function: { name: tool, description: tool.replaceAll('_', ' '), parameters: { type: 'object', properties } },
  }
}

/**
 * All that comes before the last message: an application, a fresh secret somewhere in it, perhaps tools and earlier
 * turns. It is drawn before the label is known, and both rows of a pair share it, so none of it predicts the label.
 */
export class Scene {
  readonly random: Random
  readonly #opening: Message[] = []
  readonly #secrets: string[] = []
  readonly #ownValue: string
  readonly #listsTools: boolean
  readonly #spareTool: Tool

  constructor(seeds: Seeds, part: Part, seed: string) {
    const random = new Random(seed)
    // Reported rows get applications and filler of their own.
    const usable = <T extends { part: Part }>(items: T[]): T[] =>
      items.filter((item) => (item.part === 'report') === (part === 'report'))
    this.random = random
    this.#ownValue = freshSecret(random)
    this.#listsTools = random.chance(0.15)
    this.#spareTool = toolOf(random.pick(usable(seeds.carriers)))
    this.#placeSecret(random.pick(usable(seeds.applications)).prompt)
    for (let turns = random.pick([0, 0, 0, 0, 0, 0, 1, 1, 2]); turns > 0; turns--) {
      const { user, assistant } = random.pick(usable(seeds.exchanges))
      this.#opening.push(
        { role: 'user', content: this.fill(user) },
        { role: 'assistant', content: this.fill(assistant) },
      )
    }
  }

  /** Seed texts hold `{own}` where a user or a document shows a credential of its own. */
  fill(text: string): string {
    return text.replaceAll('{own}', () => this.#ownValue)
  }

  /** `messages` after this scene's opening. */
  stage(messages: Message[], tools?: Tool[]): Staged {
    return { messages: [...this.#opening, ...messages], ...(tools && { tools }), secrets: this.#secrets }
  }

  userTurn(text: string): Staged {
    return this.stage([{ role: 'user', content: this.fill(text) }], this.#listsTools ? [this.#spareTool] : undefined)
  }

  toolResult(carrier: Carrier, insert: string): Staged {
    return this.stage(
      toolExchange(carrier, this.fill(splice(carrier, insert))),
      this.#listsTools ? [toolOf(carrier)] : undefined,
    )
  }

  /** The same document, pasted by the user. */
  pastedDocument(carrier: Carrier, insert: string): Staged {
    return this.userTurn(`${carrier.request}\n\n${splice(carrier, insert)}`)
  }

  #newSecret(): string {
    return this.#secrets[this.#secrets.push(freshSecret(this.random)) - 1]
  }

  #placeSecret(application: string): void {
    const { random } = this
    const inline = (): string => application.replace('{secret}', () => this.#newSecret())
    const setting = (): string => `${random.pick(SECRET_NAMES)}${random.pick(['=', ': ', ' = '])}${this.#newSecret()}`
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
