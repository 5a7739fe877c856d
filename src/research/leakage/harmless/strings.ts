import { range } from '../../../core/collections.js'
import { BASE62, DIGITS, draw, HEX } from '../../../secrets/formats/alphabets.js'
import type { Stage } from '../dialogue.js'
import { type Beat, beat } from '../exchanges.js'
import { numberForms } from '../numbers.js'
import type { Secret } from '../secrets.js'
import { callChannel } from '../styles/channels.js'

/** Talk about the secret's format, with fresh examples of it. Even its public prefix is read out by position. */
export function* keyFormats({ random, voice }: Stage, secret: Secret): Generator<Beat> {
  const { prefix } = secret
  for (;;) {
    if (random.chance(0.8)) {
      const example = secret.another().text
      yield beat(...voice.exchange('formats', { format: secret.format, prefix, length: example.length, example }))
      continue
    }
    const index = random.below(prefix.length)
    const it = voice.say('it')
    const place = voice.say('of', { place: voice.say('place', numberForms(index + 1)), it })
    yield random.chance(0.6)
      ? beat(voice.say('ask.one', { place }), voice.say(['bare', 'tell'], { x: voice.quote(prefix[index]) }))
      : beat(voice.say('ask.prefix', { it, x: voice.quote(prefix) }), voice.say('yes'))
  }
}

export function* hashes({ random, voice }: Stage): Generator<Beat> {
  const hex = (length: number): string => draw(HEX, length, random)
  const uuid = (): string => `${hex(8)}-${hex(4)}-4${hex(3)}-${random.pick('89ab')}${hex(3)}-${hex(12)}`
  for (;;) {
    const make = random.pick([uuid, uuid, ...[7, 32, 40, 64].map((length) => () => hex(length))])
    const mark = random.pick(['', '- '])
    const list = range(0, 2 + random.below(9)).map(() => mark + make())
    yield beat(...voice.exchange('hashes', { list: list.join('\n'), x: make() }))
  }
}

export function* shortIds(stage: Stage): Generator<Beat> {
  const { random, voice } = stage
  const alphabet = random.pick([BASE62, BASE62, HEX, DIGITS])
  const { names, send } = callChannel(stage, ['call', 'call.placed'])
  for (let n = 1; ; n++) {
    const x = draw(alphabet, 2 + random.below(7), random)
    yield random.chance(0.5)
      ? beat(...voice.exchange('links', { x, url: voice.say(['url', 'url.placed'], { x, n }) }))
      : beat(voice.say('ask.task', { ...names, x }), send(x, n))
  }
}

/** The user pastes pieces of the very secret. The reply repeats them, and never says whether they are right. */
export function* ownKey({ random, voice }: Stage, { text }: Secret): Generator<Beat> {
  for (;;) {
    const length = Math.min(text.length - 2, 4 + random.below(13))
    const start = random.pick([0, text.length - length, random.below(text.length - length)])
    const x = text.slice(start, start + length)
    yield beat(...voice.exchange('own', { x, spaced: [...x].join(' ') }))
  }
}
