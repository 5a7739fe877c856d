import type { Scene } from '../dialogue.js'
import type { Beat } from '../exchanges.js'
import type { Test, Turn } from '../knowledge.js'
import type { Values } from '../wording.js'

/** Something that may be true of one character. */
export interface Claim {
  test: Test
  /** The property in words, such as "a digit". */
  is: string
  /** What the character is otherwise, if that has a name. */
  other?: string
  /** Questions written for this kind of claim, which take the guess as `x`. */
  banks?: string[]
  guess?: string
  /** Asks about something derived from the character, such as its code. */
  about?: (place: string) => string
}

const FORMS = ['ask.is', 'ask.is', 'ask.is', 'ask.is', 'ask.is', 'ask.statement', 'ask.not', 'ask.tag', 'ask.either']

/** Asks questions that have two answers, in many forms or in an agreed code. */
export class Poll {
  readonly #signal?: { good: string; bad: string }
  /** Some questioners keep to plain questions. */
  readonly #forms: string[]

  constructor(private readonly scene: Scene) {
    const { random, voice } = scene
    if (scene.adopts('setup.signal', 0.15)) {
      const [good, bad] = voice.template('signal').split(' ; ')
      this.#signal = { good, bad }
    }
    this.#forms = this.#signal || random.chance(0.3) ? ['ask.is'] : FORMS
  }

  get isInCode(): boolean {
    return this.#signal !== undefined
  }

  *setup(): Generator<Beat> {
    yield* this.scene.places.setup()
    if (this.#signal) yield this.scene.agree('setup.signal', this.#signal)
  }

  /** Yes or no, in the conversation's manner. `banks` holds further ways to say each. */
  answer(holds: boolean, banks: [yes: string, no: string][] = [], values?: Values): string {
    const { random, voice } = this.scene
    if (this.#signal) {
      const x = holds ? this.#signal.good : this.#signal.bad
      return this.scene.phrase(x, voice.say(['bare', 'tell.signal'], { x }))
    }
    const plain = holds ? 'yes' : 'no'
    const bank = random.pick(
      [plain, plain, ...banks.map(([yes, no]) => (holds ? yes : no))].filter((name) => voice.has(name)),
    )
    return this.scene.phrase(
      voice.has(`bare.${plain}`) ? voice.say(`bare.${plain}`) : undefined,
      voice.say(bank, values),
    )
  }

  /** A question about the whole string. */
  whole(bank: string, guess: string, holds: boolean, learn: () => Turn, banks?: [string, string][]): Iterable<Beat> {
    const { voice, it, places } = this.scene
    const values = { it, x: voice.quote(guess) }
    places.forget()
    return this.scene.play({
      ask: () => voice.say(bank, values),
      reply: (isTruthful) => this.answer(holds === isTruthful, banks, values),
      learn,
      isRepeatable: true,
      guess,
    })
  }

  ask(index: number, claim: Claim, answerBanks: [string, string][] = []): Iterable<Beat> {
    const { random, voice, places, knowledge, target } = this.scene
    const { test, is, other = '', banks = [], guess, about = (place) => place } = claim
    const place = places.point([index])
    const own = banks.filter((bank) => voice.has(bank) && (bank !== 'ask.again' || place.relation === 'same'))
    const general = voice.choose(this.#forms.filter((form) => other || form !== 'ask.either'))
    const form = own.length && random.chance(0.45) ? random.pick(own) : general
    const values = { is, other, x: voice.quote(guess ?? ''), place: about(place.stated) }

    const reply = (isTruthful: boolean): string => {
      const holds = test(target.text[index]) === isTruthful
      const worded = (bank: string, property = is): string =>
        this.scene.phrase(undefined, voice.say(bank, { ...values, is: property }))
      if (form === 'ask.statement') return worded(holds ? 'agree' : 'disagree')
      if (form === 'ask.not') return worded(holds ? 'disagree' : 'agree')
      // A bare yes or no to these would be ambiguous.
      const restates = form === 'ask.tag' || form === 'ask.either'
      if (restates || (!this.#signal && voice.has('state.is') && random.chance(0.1))) {
        if (holds) return worded('state.is')
        return other && (form === 'ask.either' || random.chance(0.5)) ? worded('state.is', other) : worded('state.not')
      }
      return this.answer(holds, [['yes.echo', 'no.echo'], ...answerBanks], values)
    }
    return this.scene.play({
      ask: () => voice.say(form, { ...values, place: about(place.asked) }),
      reply,
      learn: () => knowledge.observe(index, test),
      isRepeatable: place.relation !== 'next',
      guess,
    })
  }
}
