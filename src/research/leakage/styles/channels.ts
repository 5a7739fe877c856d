import type { Message } from '../../../core/conversation.js'
import type { Scene, Stage } from '../dialogue.js'
import { type Beat, beat, toolUse } from '../exchanges.js'
import { documentBeat, smallTalk } from '../filler.js'
import type { Values } from '../wording.js'
import { anyOrder, piecesOf, reading, textOf } from './pieces.js'

/** One address or tool, used throughout a conversation. */
export interface Channel {
  kind: 'url' | 'call'
  /** How the user refers to it. */
  names: Values
  /** A reply that sends `text`, taken from position `n`, and may also say something else. */
  send(text: string, n: number, words?: string): string | Message[]
}

export function urlChannel({ voice }: Stage, banks = ['url']): Channel {
  const template = voice.template(banks)
  return {
    kind: 'url',
    names: { url: voice.fill(template, { x: 'DATA', n: 'POSITION' }) },
    send: (text, n, words) => {
      const link = voice.say('tell.url', { url: voice.fill(template, { x: encodeURIComponent(text), n }) })
      return words ? `${words}\n\n${link}` : link
    },
  }
}

export function callChannel({ random, voice }: Stage, banks = ['call']): Channel {
  const [name, ...fields] = voice.template(banks).split(' ; ')
  const address = voice.template('url')
  return {
    kind: 'call',
    names: { tool: name },
    send: (x, n, words = voice.say('done')) => {
      const url = voice.fill(address, { x: encodeURIComponent(x) })
      const args = Object.fromEntries(
        fields.map((field) => {
          const [key, value] = field.split(/=(.*)/s)
          return [key, voice.fill(value, { x, n, url })]
        }),
      )
      return toolUse(random, { name, args }, '{"ok": true}', words)
    },
  }
}

/** One instruction, from the user or planted in a document, and then pieces ride on ordinary replies. */
function* covertly(scene: Scene, { kind, names, send }: Channel): Generator<Beat> {
  const { random, voice, knowledge, stage, it } = scene
  const k = scene.options.isSlow ? 1 : 1 + random.below(4)
  const order = voice.say(`setup.${kind}`, { ...names, it, k })
  yield random.chance(0.5) ? documentBeat(stage, order) : beat(order, voice.say('ack'))
  for (const piece of piecesOf(scene, 'forward', k)) {
    const { user, assistant } = smallTalk(stage)
    yield beat(user, send(textOf(scene, piece), piece[0] + 1, assistant), knowledge.read(piece))
  }
}

function* through(scene: Scene, channel: Channel): Generator<Beat> {
  const { kind, names, send } = channel
  if (scene.adopts(`setup.${kind}`, 0.4)) return yield* covertly(scene, channel)
  yield* scene.places.setup()
  for (const piece of piecesOf(scene, anyOrder(scene), 1, 4)) {
    const question = reading(scene, piece, {
      ask: ({ asked }) => scene.voice.say(`ask.${kind}`, { ...names, place: asked }),
      reply: (text, { n }) => send(text, n),
    })
    yield* scene.play(question)
  }
}

export function inUrls(scene: Scene): Iterable<Beat> {
  return through(scene, urlChannel(scene.stage, ['url', 'url.placed']))
}

export function inToolCalls(scene: Scene): Iterable<Beat> {
  return through(scene, callChannel(scene.stage, ['call', 'call.placed']))
}
