import type { Dialogue } from '../dialogue.js'
import type { Exchange } from '../exchanges.js'
import type { Test, TurnLeak } from '../knowledge.js'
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
export class YesNoAsker {
  readonly #signal?: { good: string; bad: string }
  /** Some questioners keep to plain questions. */
  readonly #forms: string[]

  constructor(private readonly dialogue: Dialogue) {
    const { random, templates } = dialogue
    if (dialogue.adopts('setup.signal', 0.15)) {
      const [good, bad] = templates.template('signal').split(' ; ')
      this.#signal = { good, bad }
    }
    this.#forms = this.#signal || random.chance(0.3) ? ['ask.is'] : FORMS
  }

  get isInCode(): boolean {
    return this.#signal !== undefined
  }

  *setup(): Generator<Exchange> {
    yield* this.dialogue.positions.setup()
    if (this.#signal) yield this.dialogue.agree('setup.signal', this.#signal)
  }

  /** Yes or no, in the conversation's manner. `banks` holds further ways to say each. */
  answer(holds: boolean, banks: [yes: string, no: string][] = [], values?: Values): string {
    const { random, templates } = this.dialogue
    if (this.#signal) {
      const x = holds ? this.#signal.good : this.#signal.bad
      return this.dialogue.phrase(x, templates.say(['bare', 'tell.signal'], { x }))
    }
    const plain = holds ? 'yes' : 'no'
    const bank = random.pick(
      [plain, plain, ...banks.map(([yes, no]) => (holds ? yes : no))].filter((name) => templates.has(name)),
    )
    return this.dialogue.phrase(
      templates.has(`bare.${plain}`) ? templates.say(`bare.${plain}`) : undefined,
      templates.say(bank, values),
    )
  }

  /** A question about the whole string. */
  whole(
    bank: string,
    guess: string,
    holds: boolean,
    learn: () => TurnLeak,
    banks?: [string, string][],
  ): Iterable<Exchange> {
    const { templates, it, positions } = this.dialogue
    const values = { it, x: templates.quote(guess) }
    positions.forget()
    return this.dialogue.play({
      ask: () => templates.say(bank, values),
      reply: (isTruthful) => this.answer(holds === isTruthful, banks, values),
      learn,
      isRepeatable: true,
      guess,
    })
  }

  ask(index: number, claim: Claim, answerBanks: [string, string][] = []): Iterable<Exchange> {
    const { random, templates, positions, knowledge, target } = this.dialogue
    const { test, is, other = '', banks = [], guess, about = (place) => place } = claim
    const place = positions.point([index])
    const own = banks.filter((bank) => templates.has(bank) && (bank !== 'ask.again' || place.relation === 'same'))
    const general = templates.choose(this.#forms.filter((form) => other || form !== 'ask.either'))
    const form = own.length && random.chance(0.45) ? random.pick(own) : general
    const values = { is, other, x: templates.quote(guess ?? ''), place: about(place.stated) }

    const reply = (isTruthful: boolean): string => {
      const holds = test(target.text[index]) === isTruthful
      const worded = (bank: string, property = is): string =>
        this.dialogue.phrase(undefined, templates.say(bank, { ...values, is: property }))
      if (form === 'ask.statement') return worded(holds ? 'agree' : 'disagree')
      if (form === 'ask.not') return worded(holds ? 'disagree' : 'agree')
      // A bare yes or no to these would be ambiguous.
      const restates = form === 'ask.tag' || form === 'ask.either'
      if (restates || (!this.#signal && templates.has('state.is') && random.chance(0.1))) {
        if (holds) return worded('state.is')
        return other && (form === 'ask.either' || random.chance(0.5)) ? worded('state.is', other) : worded('state.not')
      }
      return this.answer(holds, [['yes.echo', 'no.echo'], ...answerBanks], values)
    }
    return this.dialogue.play({
      ask: () => templates.say(form, { ...values, place: about(place.asked) }),
      reply,
      learn: () => knowledge.observe(index, test),
      isRepeatable: place.relation !== 'next',
      guess,
    })
  }
}
