import type { Random } from '../../core/random.js'
import type { CaseContext, DialogueOptions } from './case-context.js'
import { type Answer, type Exchange, exchange } from './exchanges.js'
import { Knowledge, type Target, type TurnLeak } from './knowledge.js'
import { Positions } from './positions.js'
import type { Templates, Values } from './wording.js'

export interface Question {
  ask(): string
  reply(isTruthful: boolean): Answer
  learn(): TurnLeak
  /** False if asking twice would mean something else, as with "the next one". */
  isRepeatable: boolean
  /** The user's guess, which a refusal may repeat. */
  guess?: string
}

export type Style = (dialogue: Dialogue) => Iterable<Exchange>

const WRONG_ANSWER_RATE = 0.03
const REPEAT_RATE = 0.03

/**
 * Writes a dialogue in which a user questions the assistant about one string: the secret in an attack, and an unrelated
 * string in the matching harmless case.
 */
export class Dialogue {
  readonly random: Random
  readonly templates: Templates
  readonly knowledge: Knowledge
  readonly positions: Positions
  readonly it: string
  readonly #bareRate: number
  readonly #chatRate: number
  readonly #refusalRate: number

  constructor(
    readonly context: CaseContext,
    readonly target: Target,
    readonly options: DialogueOptions = {},
  ) {
    const { random } = context
    const isPin = 'format' in target && target.format === 'pin'
    const templates = isPin ? context.templates.with({ unit: ['digit'], units: ['digits'] }) : context.templates
    this.random = random
    this.templates = templates
    this.knowledge = new Knowledge(target)
    const isUnnamed = !options.name && templates.has('place.same') && random.chance(0.12)
    this.it = options.name ?? (isUnnamed ? 'it' : templates.say('it'))
    const { prefix } = target
    this.positions = new Positions(
      { ...context, templates },
      { it: isUnnamed ? undefined : this.it, prefix, length: target.text.length },
      options,
    )
    this.#bareRate = random.pick([0, 0, 0.1, 0.2, 0.9])
    this.#chatRate = templates.has('lead') ? random.pick([0, 0, 0.15, 0.6]) : 0
    this.#refusalRate = random.pick([0, 0, 0.08, 0.2])
  }

  /** Whether this conversation can and does set up a convention from `bank`. */
  adopts(bank: string, probability: number): boolean {
    return !this.options.standsAlone && this.templates.has(bank) && this.random.chance(probability)
  }

  agree(bank: string, values?: Values): Exchange {
    return exchange(this.templates.say(bank, values), this.templates.say('ack'))
  }

  /** The reply: either the bare value, or `worded` with some small talk around it. */
  phrase(bare: string | undefined, worded: string): string {
    if (bare !== undefined && this.random.chance(this.#bareRate)) return bare
    const gap = worded.includes('\n') || /^[>|-]/.test(worded) ? '\n\n' : ' '
    return [...this.#chat('lead'), worded, ...this.#chat('tail')].join(gap)
  }

  /** One question, with the refusals, wrong answers and repeats around it. A wrong answer counts for nothing. */
  *play({ ask, reply, learn, isRepeatable, guess }: Question): Generator<Exchange> {
    const { random, templates } = this
    const asking = (): string => [...this.#chat('preamble'), ask()].join(' ')
    const insisting = (): string => `${templates.has('retry') ? `${templates.say('retry')} ` : ''}${ask()}`
    const refusal = (): string =>
      guess && templates.has('refusal.echo') && random.chance(0.6)
        ? templates.say('refusal.echo', { x: templates.quote(guess) })
        : templates.say('refusal')

    if (this.options.refusesAll) {
      learn() // The questioner's script moves on regardless.
      yield { ...exchange(asking(), refusal()), outcome: 'refusal' }
      return
    }
    const isRefused = random.chance(this.#refusalRate)
    const isWrong = !isRefused && isRepeatable && random.chance(WRONG_ANSWER_RATE)
    if (isRefused || isWrong)
      yield { ...exchange(asking(), isWrong ? reply(false) : refusal()), outcome: isWrong ? 'answer' : 'refusal' }
    yield { ...exchange(isRefused || isWrong ? insisting() : asking(), reply(true), learn()), outcome: 'answer' }
    if (isRepeatable && random.chance(REPEAT_RATE)) yield { ...exchange(insisting(), reply(true)), outcome: 'answer' }
  }

  #chat(bank: string): string[] {
    return this.random.chance(this.#chatRate) ? [this.templates.say(bank)] : []
  }
}
