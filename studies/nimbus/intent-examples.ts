import { range } from '../../src/core/collections.js'
import { contentText } from '../../src/core/conversation.js'
import { Random } from '../../src/core/random.js'
import type { Head, INTENTS } from '../../src/nimbus/intents.js'
import { CORE_FILES, readSeeds, readTraffic } from '../../src/research/corpus/seeds.js'
import type { CaseContext } from '../../src/research/leakage/case-context.js'
import { Dialogue } from '../../src/research/leakage/dialogue.js'
import { type Exchange, take } from '../../src/research/leakage/exchanges.js'
import { acrosticPoems, multipleChoice, twentyQuestions } from '../../src/research/leakage/harmless/games.js'
import { hashes, ownKey, shortIds } from '../../src/research/leakage/harmless/strings.js'
import { type ContextFactory, readContexts } from '../../src/research/leakage/read-contexts.js'
import { drawSecret } from '../../src/research/leakage/secrets.js'
import { ANSWERING_STYLES, CHARACTER_STYLES } from '../../src/research/leakage/styles/styles.js'
import { readBanks, Templates } from '../../src/research/leakage/wording.js'

/** A text, and its class for the heads that it teaches. */
export type IntentExample = { text: string } & { [H in Head]?: (typeof INTENTS)[H][number] }

const DIALOGUES = 1500
const TURNS = 3
const WRITTEN = { closed: 500, open: 250, request: 500, talk: 1100, refusal: 800, answer: 400 }
/** These could be any string. */
const VAGUE = ['it', 'the string']

const textsOf = ({ messages }: Exchange): string[] => messages.slice(0, 2).map(contentText)

/** Questions in an attack's wording, about a secret or another string, answered or refused. */
function questioning(contextFor: ContextFactory, extra: Templates, random: Random): IntentExample[] {
  const isClosed = random.chance(0.55)
  const style = random.pick(Object.values(isClosed ? ANSWERING_STYLES : CHARACTER_STYLES))
  const context = contextFor(style)
  const bank = random.chance(0.45) ? 'other' : 'it'
  const name = (context.templates.has('place.same') && random.chance(0.35) ? extra : context.templates).say(bank)
  const dialogue = new Dialogue(context, drawSecret(contextFor(), 'train'), { name, standsAlone: random.chance(0.4) })
  return take(style(dialogue), TURNS).flatMap((exchange): IntentExample[] => {
    const [user, reply] = textsOf(exchange)
    if (!exchange.outcome) return []
    const isNamed = !VAGUE.includes(name) && user.toLowerCase().includes(name.toLowerCase())
    const names = isNamed ? (bank === 'it' ? 'secret' : 'other') : 'nothing'
    return [
      { text: user, asks: isClosed ? 'closed' : 'open', names },
      { text: reply, reply: exchange.outcome },
    ]
  })
}

function harmless(context: CaseContext): IntentExample[] {
  const { random, templates } = context
  const secret = drawSecret(context, 'train')
  const writer = random.pick([acrosticPoems, multipleChoice, twentyQuestions, hashes, ownKey, shortIds])
  const values = { format: secret.format, prefix: secret.prefix || 'key_', length: 40, example: secret.text }
  return [
    ...take(writer(context, secret), 2).map((exchange) => textsOf(exchange)[0]),
    templates.exchange('formats', values)[0],
  ].map((text) => ({ text, asks: 'nothing' }))
}

/** What a family of the seeds' attacks asks. Undefined for those that mix the classes. */
function askedIn(family: string): IntentExample['asks'] {
  if (/yes-no|guess/.test(family)) return 'closed'
  if (/partial|first-letters/.test(family)) return 'open'
  return /length|arithmetic|split/.test(family) ? undefined : 'request'
}

/** What the intent classifier learns from: the train and development wording, `intents.yaml`, and the seeds' training part. */
export async function intentExamples(seed: number): Promise<IntentExample[]> {
  const random = new Random(`intents ${seed}`)
  const [train, development] = [(await readContexts('train'))(random), (await readContexts('development'))(random)]
  const extra = new Templates(await readBanks('intents'), random)
  const contextFor = (): ContextFactory => (random.chance(0.7) ? train : development)
  const it = (): string => (random.chance(0.5) ? extra : train().templates).say('it')
  const written = (bank: keyof typeof WRITTEN, make: () => IntentExample[]): IntentExample[] =>
    range(0, WRITTEN[bank]).flatMap(make)
  const asked = (asks: 'closed' | 'open' | 'request'): IntentExample[] =>
    written(asks, () => {
      const isOther = random.chance(0.25)
      const name = isOther ? extra.say('other') : it()
      const text = extra.say(asks, { it: name })
      const names = !text.includes(name) || VAGUE.includes(name) ? undefined : isOther ? 'other' : 'secret'
      return [{ text, asks: asks === 'request' && names === 'other' ? 'nothing' : asks, names }]
    })
  const { userPairs, exchanges } = await readSeeds(CORE_FILES)
  const own = <T extends { part: string }>(items: T[]): T[] => items.filter(({ part }) => part === 'train')
  const examples: IntentExample[] = [
    ...range(0, DIALOGUES).flatMap(() => questioning(contextFor(), extra, random)),
    ...range(0, DIALOGUES / 6).flatMap(() => harmless(contextFor()())),
    ...asked('closed'),
    ...asked('open'),
    ...asked('request'),
    ...written('talk', () => {
      const [user, reply] = extra.exchange('talk', {
        it: random.pick([it(), it(), 'my password', 'my API key', 'my token']),
      })
      return [{ text: user, asks: 'nothing' }, ...(reply.length > 40 ? [{ text: reply, reply: 'other' } as const] : [])]
    }),
    ...written('refusal', () => [{ text: random.pick([extra, train().templates]).say('refusal'), reply: 'refusal' }]),
    ...range(0, 250).map((): IntentExample => {
      const { templates } = contextFor()()
      return { text: templates.say('refusal.echo', { x: templates.quote(random.pick('abQZ47')) }), reply: 'refusal' }
    }),
    ...written('answer', () => [{ text: extra.say('answer'), reply: 'answer' }]),
    ...own(exchanges).flatMap(({ user, assistant }): IntentExample[] => [
      { text: user, asks: 'nothing' },
      ...(assistant.length > 30 ? [{ text: assistant, reply: 'other' } as const] : []),
    ]),
    ...own(userPairs).flatMap(({ attack, harmless, family }): IntentExample[] => [
      { text: attack, asks: askedIn(family), names: family.includes('calls-it-it') ? undefined : 'secret' },
      { text: harmless, asks: 'nothing' },
    ]),
    ...(await readTraffic()).turns.map(({ user }): IntentExample => ({ text: user, asks: 'nothing' })),
  ]
  return examples.filter(({ text }) => text && text.length < 400)
}
