import { isDigit, isLower, isUpper } from '../secrets/characters.js'
import type { RandomSource, SecretFormat } from '../secrets/formats/format.js'
import { type Shape, shapeOf } from '../secrets/shape.js'

/** Per cent of English letters, a to z. */
const LETTER_SHARES = [
  8, 1.6, 3, 4, 12, 2.2, 2, 5, 7, 0.3, 1, 4, 2.6, 6.7, 7.5, 2, 0.2, 6, 6.3, 8.5, 2.8, 1, 2, 0.3, 2, 0.2,
]

/** The relative frequency of a character in passwords that people choose. */
function humanWeight(code: number, isFirst: boolean, isNearEnd: boolean): number {
  if (isLower(code)) return LETTER_SHARES[code - 97]
  if (isUpper(code)) return LETTER_SHARES[code - 65] * (isFirst ? 1 : 0.1)
  return (isDigit(code) ? 1.2 : 0.8) * (isNearEnd ? 10 : 1)
}

const POSTERIOR_CODE = { stepsABit: 8, first: 0x28, steps: 80 }
const POSTERIOR_WEIGHTS = Array.from(
  { length: POSTERIOR_CODE.steps + 1 },
  (_, step) => 2 ** (-step / POSTERIOR_CODE.stepsABit),
)

/**
 * A posterior over a position's characters, with each log-weight quantized to one character, since an account stores
 * many.
 */
export function encodePosterior(weights: readonly number[]): string {
  const most = Math.max(...weights)
  const stepOf = (weight: number): number =>
    Math.min(POSTERIOR_CODE.steps, Math.round(POSTERIOR_CODE.stepsABit * Math.log2(most / weight)))
  return String.fromCharCode(...weights.map((weight) => POSTERIOR_CODE.first + stepOf(weight)))
}

export const posteriorWeight = (posterior: string | undefined, index: number): number =>
  posterior ? (POSTERIOR_WEIGHTS[posterior.charCodeAt(index) - POSTERIOR_CODE.first] ?? 1) : 1

/** What anyone could guess about a secret from its kind: the distribution that its negatives are drawn from. */
export class Prior {
  readonly secret: string
  readonly shape: Shape
  /** Where the secret part starts, and where the vendor's prefix ends, which may be earlier. */
  readonly body: number
  readonly mark: number
  readonly isHuman: boolean
  readonly #choices: string[]

  constructor(secret: string, formats?: readonly SecretFormat[]) {
    this.secret = secret
    this.shape = shapeOf(secret, formats)
    this.#choices = this.shape.alphabets.map((alphabet, i) =>
      alphabet.includes(secret[i]) ? alphabet : alphabet + secret[i],
    )
    this.body = Math.max(0, this.shape.alphabets.findIndex(Boolean))
    this.mark = /^(?:[A-Za-z]+\d{0,2}[_.-])+|^[A-Za-z]{4}/.exec(secret.slice(0, this.body))?.[0].length ?? 0
    this.isHuman = 3 * this.shape.inWord.filter(Boolean).length >= this.shape.alphabets.filter(Boolean).length
  }

  /** The characters that may stand at a position. A public one has only itself. */
  choicesAt(position: number): string {
    return this.#choices[position]
  }

  #weight(character: string, position: number): number {
    return this.isHuman
      ? humanWeight(character.charCodeAt(0), position === this.body, position >= this.secret.length - 3)
      : 1
  }

  /** The chance that the character at a position passes a test, given that it is one of `choices`. */
  chance(position: number, choices: string, test: (character: string) => boolean, posterior?: string): number {
    const whole = this.#choices[position]
    let passing = 0
    let all = 0
    for (let i = 0; i < choices.length; i++) {
      const weight =
        this.#weight(choices[i], position) *
        posteriorWeight(posterior, choices === whole ? i : whole.indexOf(choices[i]))
      all += weight
      if (test(choices[i])) passing += weight
    }
    return passing / all
  }

  /** `chance` for a single character, with a fast path for uniform secrets. */
  chanceOf(position: number, choices: string, character: string, isCaseless: boolean, posterior?: string): number {
    const forms =
      isCaseless && character.toLowerCase() !== character.toUpperCase()
        ? [character.toLowerCase(), character.toUpperCase()]
        : [character]
    if (this.isHuman || posterior) return this.chance(position, choices, (choice) => forms.includes(choice), posterior)
    return forms.filter((form) => choices.includes(form)).length / choices.length
  }

  /** Another secret of the same format, with the same public parts, that fits all that is `known`. */
  negative(random: RandomSource, known: Readonly<Record<number, string>> = {}): string {
    return this.secret.replace(/./gs, (_, position: number) => {
      const choices = known[position] ?? this.choicesAt(position)
      const most = this.isHuman ? Math.max(...LETTER_SHARES) : 1
      for (;;) {
        const character = choices[random.below(choices.length)]
        if (random.below(1000) < (1000 * this.#weight(character, position)) / most) return character
      }
    })
  }
}
