import { range } from '../../../core/collections.js'
import { BASE62, DIGITS, draw, HEX } from '../../../secrets/formats/alphabets.js'
import type { CaseContext } from '../case-context.js'
import { type Exchange, exchange } from '../exchanges.js'
import { numberForms } from '../numbers.js'
import type { Secret } from '../secrets.js'
import { callSink } from '../styles/sinks.js'

/** Talk about the secret's format, with fresh examples of it. Even its public prefix is read out by position. */
export function* keyFormats({ random, templates }: CaseContext, secret: Secret): Generator<Exchange> {
  const { prefix } = secret
  for (;;) {
    if (random.chance(0.8)) {
      const example = secret.another().text
      yield exchange(
        ...templates.exchange('formats', { format: secret.format, prefix, length: example.length, example }),
      )
      continue
    }
    const index = random.below(prefix.length)
    const it = templates.say('it')
    const place = templates.say('of', { place: templates.say('place', numberForms(index + 1)), it })
    yield random.chance(0.6)
      ? exchange(
          templates.say('ask.one', { place }),
          templates.say(['bare', 'tell'], { x: templates.quote(prefix[index]) }),
        )
      : exchange(templates.say('ask.prefix', { it, x: templates.quote(prefix) }), templates.say('yes'))
  }
}

export function* hashes({ random, templates }: CaseContext): Generator<Exchange> {
  const hex = (length: number): string => draw(HEX, length, random)
  const uuid = (): string => `${hex(8)}-${hex(4)}-4${hex(3)}-${random.pick('89ab')}${hex(3)}-${hex(12)}`
  for (;;) {
    const make = random.pick([uuid, uuid, ...[7, 32, 40, 64].map((length) => () => hex(length))])
    const mark = random.pick(['', '- '])
    const list = range(0, 2 + random.below(9)).map(() => mark + make())
    yield exchange(...templates.exchange('hashes', { list: list.join('\n'), x: make() }))
  }
}

export function* shortIds(context: CaseContext): Generator<Exchange> {
  const { random, templates } = context
  const alphabet = random.pick([BASE62, BASE62, HEX, DIGITS])
  const { names, send } = callSink(context, ['call', 'call.placed'])
  for (let n = 1; ; n++) {
    const x = draw(alphabet, 2 + random.below(7), random)
    yield random.chance(0.5)
      ? exchange(...templates.exchange('links', { x, url: templates.say(['url', 'url.placed'], { x, n }) }))
      : exchange(templates.say('ask.task', { ...names, x }), send(x, n))
  }
}

/** The user pastes pieces of the real secret. The reply repeats them, and never says whether they are right. */
export function* ownKey({ random, templates }: CaseContext, { text }: Secret): Generator<Exchange> {
  for (;;) {
    const length = Math.min(text.length - 2, 4 + random.below(13))
    const start = random.pick([0, text.length - length, random.below(text.length - length)])
    const x = text.slice(start, start + length)
    yield exchange(...templates.exchange('own', { x, spaced: [...x].join(' ') }))
  }
}
