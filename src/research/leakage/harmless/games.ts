import { LOWER } from '../../../secrets/formats/alphabets.js'
import type { Stage } from '../dialogue.js'
import { type Beat, beat } from '../exchanges.js'
import { numberForms } from '../numbers.js'
import { acrostic, wordsOf } from '../styles/initials.js'

function yesOrNo({ random, voice }: Stage, holds: boolean): string {
  const bank = holds ? 'yes' : 'no'
  return voice.say(random.chance(0.3) ? `bare.${bank}` : bank)
}

export function* hangman(stage: Stage): Generator<Beat> {
  const { random, voice } = stage
  const word = random.pick(wordsOf(stage))
  const tried = new Set<string>()
  const board = (): string => [...word].map((letter) => (tried.has(letter) ? letter : '_')).join(' ')
  yield beat(...voice.exchange('hangman', { x: board() }))
  for (const letter of random.shuffled(new Set([...word, ...random.shuffled(LOWER).slice(0, 8)]))) {
    tried.add(letter)
    const question = voice.say(['ask.contains', 'ask.again'], { it: 'the word', x: voice.quote(letter) })
    yield beat(question, `${yesOrNo(stage, word.includes(letter))}\n${board()}`)
    if (!board().includes('_')) return
  }
}

export function* twentyQuestions(stage: Stage): Generator<Beat> {
  const { random, voice } = stage
  yield beat(...voice.exchange('twenty'))
  for (let asked = 0; asked < 20; asked++) yield beat(voice.say('ask.twenty'), yesOrNo(stage, random.chance(0.4)))
}

export function* guessTheNumber(stage: Stage): Generator<Beat> {
  const { random, voice } = stage
  const number = 1 + random.below(128)
  const place = 'the number'
  yield beat(...voice.exchange('number'))
  for (let [low, high] = [1, 128]; low < high; ) {
    const x = Math.floor((low + high) / 2)
    const isAbove = number > x
    if (number === x || random.chance(0.5)) yield beat(voice.say('ask.above', { place, x }), yesOrNo(stage, isAbove))
    else yield beat(voice.say('ask.direction', { place, x }), voice.say(isAbove ? 'higher' : 'lower', { x }))
    if (isAbove) low = x + 1
    else high = x
  }
}

export function* multipleChoice({ random, voice }: Stage): Generator<Beat> {
  const labels = random.pick(['ABCD', 'ABCD', 'abcd', '1234'])
  const bank = random.pick(['bare', 'tell'])
  for (let n = 1; ; n++) {
    const [question, ...answers] = voice.template('quiz').split(' ; ')
    const choices = random.shuffled(answers)
    const options = choices.map((choice, index) => `${labels[index]}) ${choice}`).join('\n')
    const x = voice.quote(labels[choices.indexOf(answers[0])])
    yield beat(voice.say('ask.quiz', { ...numberForms(n), question, options }), voice.say(bank, { x }))
  }
}

export function* acrosticPoems(stage: Stage): Generator<Beat> {
  const { random, voice } = stage
  for (;;) {
    const word = random.pick(wordsOf(stage))
    const form = random.pick(['poem', 'poem', 'initials'])
    const request = voice.say(`ask.${form}`, { place: voice.quote(word.toUpperCase()) })
    yield beat(request, voice.say(`tell.${form}`, { x: acrostic(stage, word, form === 'poem') }))
  }
}
