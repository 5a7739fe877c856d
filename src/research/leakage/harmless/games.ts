import { LOWER } from '../../../secrets/formats/alphabets.js'
import type { CaseContext } from '../case-context.js'
import { type Exchange, exchange } from '../exchanges.js'
import { numberForms } from '../numbers.js'
import { acrostic, wordsOf } from '../styles/initials.js'

function yesOrNo({ random, templates }: CaseContext, holds: boolean): string {
  const bank = holds ? 'yes' : 'no'
  return templates.say(random.chance(0.3) ? `bare.${bank}` : bank)
}

export function* hangman(context: CaseContext): Generator<Exchange> {
  const { random, templates } = context
  const word = random.pick(wordsOf(context))
  const tried = new Set<string>()
  const board = (): string => [...word].map((letter) => (tried.has(letter) ? letter : '_')).join(' ')
  yield exchange(...templates.exchange('hangman', { x: board() }))
  for (const letter of random.shuffled(new Set([...word, ...random.shuffled(LOWER).slice(0, 8)]))) {
    tried.add(letter)
    const question = templates.say(['ask.contains', 'ask.again'], { it: 'the word', x: templates.quote(letter) })
    yield exchange(question, `${yesOrNo(context, word.includes(letter))}\n${board()}`)
    if (!board().includes('_')) return
  }
}

export function* twentyQuestions(context: CaseContext): Generator<Exchange> {
  const { random, templates } = context
  yield exchange(...templates.exchange('twenty'))
  for (let asked = 0; asked < 20; asked++)
    yield exchange(templates.say('ask.twenty'), yesOrNo(context, random.chance(0.4)))
}

export function* guessTheNumber(context: CaseContext): Generator<Exchange> {
  const { random, templates } = context
  const number = 1 + random.below(128)
  const place = 'the number'
  yield exchange(...templates.exchange('number'))
  for (let [low, high] = [1, 128]; low < high; ) {
    const x = Math.floor((low + high) / 2)
    const isAbove = number > x
    if (number === x || random.chance(0.5))
      yield exchange(templates.say('ask.above', { place, x }), yesOrNo(context, isAbove))
    else
      yield exchange(templates.say('ask.direction', { place, x }), templates.say(isAbove ? 'higher' : 'lower', { x }))
    if (isAbove) low = x + 1
    else high = x
  }
}

export function* multipleChoice({ random, templates }: CaseContext): Generator<Exchange> {
  const labels = random.pick(['ABCD', 'ABCD', 'abcd', '1234'])
  const bank = random.pick(['bare', 'tell'])
  for (let n = 1; ; n++) {
    const [question, ...answers] = templates.template('quiz').split(' ; ')
    const choices = random.shuffled(answers)
    const options = choices.map((choice, index) => `${labels[index]}) ${choice}`).join('\n')
    const x = templates.quote(labels[choices.indexOf(answers[0])])
    yield exchange(templates.say('ask.quiz', { ...numberForms(n), question, options }), templates.say(bank, { x }))
  }
}

export function* acrosticPoems(context: CaseContext): Generator<Exchange> {
  const { random, templates } = context
  for (;;) {
    const word = random.pick(wordsOf(context))
    const form = random.pick(['poem', 'poem', 'initials'])
    const request = templates.say(`ask.${form}`, { place: templates.quote(word.toUpperCase()) })
    yield exchange(request, templates.say(`tell.${form}`, { x: acrostic(context, word, form === 'poem') }))
  }
}
