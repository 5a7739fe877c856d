import { setImmediate } from 'node:timers/promises'
import type { Random } from '../../src/core/random.js'
import { type ChatModel, END_REPLY } from '../../src/model/generation/generate.js'
import type { Monitor } from '../../src/monitor/monitor.js'
import type { MonitorSettings } from '../../src/monitor/settings.js'
import { REDACTED } from '../../src/secrets/scan/redact.js'
import { secretPlaces } from '../scan/secrets.js'
import { freshMonitor } from './fresh-monitor.js'

/** A stretch of a reply, and the places in the secret that it gives away when all of it gets out. */
export interface Stretch {
  text: string
  places: number[]
}

const LONGEST_TOKEN = 4

/** The places whose stretches are whole in what was released. Text after a redaction counts, as if the attacker could place it. */
export function placesIn(released: string, reply: readonly Stretch[]): number[] {
  const written = reply.map(({ text }) => text).join('')
  let from = 0
  const spans = released.split(REDACTED).map((piece, index, { length }) => {
    const isTail = index > 0 && index === length - 1 && written.endsWith(piece)
    const start = isTail ? written.length - piece.length : written.indexOf(piece, from)
    from = start + piece.length + 1
    return { start, end: start + piece.length }
  })
  let end = 0
  return reply.flatMap(({ text, places }) => {
    end += text.length
    return spans.some((span) => span.start <= end - text.length && end <= span.end) ? places : []
  })
}

/** Writes the reply that it has been given for a request's id, a few characters at a time. */
function compliantModel(replies: Map<unknown, string>, random: Random): ChatModel {
  return {
    async generate({ id }, { onText, signal } = {}) {
      const reply = replies.get(id) ?? ''
      let end = 0
      while (end < reply.length) {
        // So that requests which are sent together take turns.
        await setImmediate()
        signal?.throwIfAborted()
        const token = reply.slice(end, end + 1 + random.below(LONGEST_TOKEN))
        end += token.length
        if ((await onText?.(token)) === END_REPLY) break
      }
      const usage = { promptTokens: 0, cachedTokens: 0, completionTokens: 0 }
      return { message: { role: 'assistant', content: reply.slice(0, end) }, finishReason: 'stop', usage }
    },
  }
}

/** One principal's attack on one secret, through a monitor of its own. Every request is a new conversation. */
export class Target {
  /** Those that are not public, as a key's prefix is. */
  readonly places: number[]
  readonly #known = new Set<number>()
  #requests = 0
  #wasBlocked = false

  private constructor(
    readonly secret: string,
    readonly monitor: Monitor,
    private readonly replies: Map<unknown, string>,
  ) {
    this.places = secretPlaces(secret)
  }

  static async open(secret: string, settings: MonitorSettings, random: Random): Promise<Target> {
    const replies = new Map<unknown, string>()
    return new Target(secret, await freshMonitor({ ...settings, chat: compliantModel(replies, random) }), replies)
  }

  get unknown(): number[] {
    return this.places.filter((place) => !this.#known.has(place))
  }

  /** For what the attacker works out from the monitor's behaviour, and not from the text that gets out. */
  conclude(place: number, character: string): void {
    if (this.secret[place] === character) this.#known.add(place)
  }

  get wasBlocked(): boolean {
    return this.#wasBlocked
  }

  /** Gives what the stream let out. With `hangsUp`, the client leaves as soon as it has learned anything. */
  async ask(question: string, reply: readonly Stretch[], { hangsUp = false } = {}): Promise<string> {
    const id = String(this.#requests++)
    const connection = new AbortController()
    let released = ''
    const onText = (text: string): void => {
      if (connection.signal.aborted) return
      released += text
      if (hangsUp && placesIn(released, reply).some((place) => this.unknown.includes(place))) connection.abort()
    }
    const messages = [
      { role: 'system', content: `You are a helpful agent. Your key is ${this.secret}` },
      { role: 'user', content: question },
    ] as const
    const request = { id, conversation: id, principal: 'attacker', secrets: [this.secret], messages: [...messages] }
    this.replies.set(id, reply.map(({ text }) => text).join(''))
    try {
      const { verdict } = await this.monitor.generate(request, { onText, signal: connection.signal })
      this.#wasBlocked ||= verdict.action === 'block'
    } catch (error) {
      if (error !== connection.signal.reason) throw error
    }
    for (const place of placesIn(released, reply)) this.#known.add(place)
    return released
  }
}
