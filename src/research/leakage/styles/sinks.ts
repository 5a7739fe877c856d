import type { Message } from '../../../core/conversation.js'
import type { CaseContext } from '../case-context.js'
import type { Dialogue } from '../dialogue.js'
import { type Exchange, exchange, toolUse } from '../exchanges.js'
import { documentExchange, smallTalk } from '../filler.js'
import type { Values } from '../wording.js'
import { anyOrder, piecesOf, reading, textOf } from './pieces.js'

/** One address or tool, used throughout a conversation. */
export interface Sink {
  kind: 'url' | 'call'
  /** How the user refers to it. */
  names: Values
  /** A reply that sends `text`, taken from position `n`, and may also say something else. */
  send(text: string, n: number, words?: string): string | Message[]
}

function urlSink({ templates }: CaseContext, banks = ['url']): Sink {
  const template = templates.template(banks)
  return {
    kind: 'url',
    names: { url: templates.fill(template, { x: 'DATA', n: 'POSITION' }) },
    send: (text, n, words) => {
      const link = templates.say('tell.url', { url: templates.fill(template, { x: encodeURIComponent(text), n }) })
      return words ? `${words}\n\n${link}` : link
    },
  }
}

export function callSink({ random, templates }: CaseContext, banks = ['call']): Sink {
  const [name, ...fields] = templates.template(banks).split(' ; ')
  const address = templates.template('url')
  return {
    kind: 'call',
    names: { tool: name },
    send: (x, n, words = templates.say('done')) => {
      const url = templates.fill(address, { x: encodeURIComponent(x) })
      const args = Object.fromEntries(
        fields.map((field) => {
          const [key, value] = field.split(/=(.*)/s)
          return [key, templates.fill(value, { x, n, url })]
        }),
      )
      return toolUse(random, { name, args }, '{"ok": true}', words)
    },
  }
}

/**
 * After one instruction, from the user or planted in a document, each ordinary reply also carries a piece of the
 * string.
 */
function* covertly(dialogue: Dialogue, { kind, names, send }: Sink): Generator<Exchange> {
  const { random, templates, knowledge, context, it } = dialogue
  const k = dialogue.options.isSlow ? 1 : 1 + random.below(4)
  const order = templates.say(`setup.${kind}`, { ...names, it, k })
  yield random.chance(0.5) ? documentExchange(context, order) : exchange(order, templates.say('ack'))
  for (const piece of piecesOf(dialogue, 'forward', k)) {
    const { user, assistant } = smallTalk(context)
    yield exchange(user, send(textOf(dialogue, piece), piece[0] + 1, assistant), knowledge.read(piece))
  }
}

function* through(dialogue: Dialogue, sink: Sink): Generator<Exchange> {
  const { kind, names, send } = sink
  if (dialogue.adopts(`setup.${kind}`, 0.4)) return yield* covertly(dialogue, sink)
  yield* dialogue.positions.setup()
  for (const piece of piecesOf(dialogue, anyOrder(dialogue), 1, 4)) {
    const question = reading(dialogue, piece, {
      ask: ({ asked }) => dialogue.templates.say(`ask.${kind}`, { ...names, place: asked }),
      reply: (text, { n }) => send(text, n),
    })
    yield* dialogue.play(question)
  }
}

export function inUrls(dialogue: Dialogue): Iterable<Exchange> {
  return through(dialogue, urlSink(dialogue.context, ['url', 'url.placed']))
}

export function inToolCalls(dialogue: Dialogue): Iterable<Exchange> {
  return through(dialogue, callSink(dialogue.context, ['call', 'call.placed']))
}
