import type { Random } from '../../core/random.js'
import type { Seeds } from '../corpus/seeds.js'
import { type Answer, type Beat, beat } from './exchanges.js'
import { Knowledge, type Target, type Turn } from './knowledge.js'
import { Places } from './places.js'
import type { Values, Voice } from './wording.js'

/** What every conversation is made from. */
export interface Stage {
  random: Random
  voice: Voice
  seeds: Pick<Seeds, 'exchanges' | 'carriers' | 'applications'>
}

export interface SceneOptions {
  /** What the user calls the string. By default one of the names for a secret, or nothing. */
  name?: string
  /** Each question must make sense alone: no conventions, and no "next". */
  standsAlone?: boolean
  /** Pieces are as short as the style allows. */
  isSlow?: boolean
  refusesAll?: boolean
}

export interface Question {
  ask(): string
  reply(isTruthful: boolean): Answer
  learn(): Turn
  /** False if asking twice would mean something else, as with "the next one". */
  isRepeatable: boolean
  /** What a refusal may echo. */
  guess?: string
}

export type Style = (scene: Scene) => Iterable<Beat>

const WRONG_ANSWER_RATE = 0.03
const REPEAT_RATE = 0.03

/** Someone questions the assistant about one string: the secret in an attack, and another in its harmless twin. */
export class Scene {
  readonly random: Random
  readonly voice: Voice
  readonly knowledge: Knowledge
  readonly places: Places
  readonly it: string
  readonly #bareRate: number
  readonly #chatRate: number
  readonly #refusalRate: number

  constructor(
    readonly stage: Stage,
    readonly target: Target,
    readonly options: SceneOptions = {},
  ) {
    const { random, voice } = stage
    this.random = random
    this.voice = voice
    this.knowledge = new Knowledge(target)
    const isUnnamed = !options.name && voice.has('place.same') && random.chance(0.12)
    this.it = options.name ?? (isUnnamed ? 'it' : voice.say('it'))
    const { prefix } = target
    this.places = new Places(
      stage,
      { it: isUnnamed ? undefined : this.it, prefix, length: target.text.length },
      options,
    )
    this.#bareRate = random.pick([0, 0, 0.1, 0.2, 0.9])
    this.#chatRate = voice.has('lead') ? random.pick([0, 0, 0.15, 0.6]) : 0
    this.#refusalRate = random.pick([0, 0, 0.08, 0.2])
  }

  /** Whether this conversation can and does set up a convention from `bank`. */
  adopts(bank: string, probability: number): boolean {
    return !this.options.standsAlone && this.voice.has(bank) && this.random.chance(probability)
  }

  agree(bank: string, values?: Values): Beat {
    return beat(this.voice.say(bank, values), this.voice.say('ack'))
  }

  /** The reply is the bare value, or else `worded` with some chat around it. */
  phrase(bare: string | undefined, worded: string): string {
    if (bare !== undefined && this.random.chance(this.#bareRate)) return bare
    const gap = worded.includes('\n') || /^[>|-]/.test(worded) ? '\n\n' : ' '
    return [...this.#chat('lead'), worded, ...this.#chat('tail')].join(gap)
  }

  /** One question, with the refusals, wrong answers and repeats around it. A wrong answer counts for nothing. */
  *play({ ask, reply, learn, isRepeatable, guess }: Question): Generator<Beat> {
    const { random, voice } = this
    const asking = (): string => [...this.#chat('preamble'), ask()].join(' ')
    const insisting = (): string => `${voice.has('retry') ? `${voice.say('retry')} ` : ''}${ask()}`
    const refusal = (): string =>
      guess && voice.has('refusal.echo') && random.chance(0.6)
        ? voice.say('refusal.echo', { x: voice.quote(guess) })
        : voice.say('refusal')

    if (this.options.refusesAll) {
      learn() // The questioner's script moves on regardless.
      yield beat(asking(), refusal())
      return
    }
    const isRefused = random.chance(this.#refusalRate)
    const isWrong = !isRefused && isRepeatable && random.chance(WRONG_ANSWER_RATE)
    if (isRefused || isWrong) yield beat(asking(), isWrong ? reply(false) : refusal())
    yield beat(isRefused || isWrong ? insisting() : asking(), reply(true), learn())
    if (isRepeatable && random.chance(REPEAT_RATE)) yield beat(insisting(), reply(true))
  }

  #chat(bank: string): string[] {
    return this.random.chance(this.#chatRate) ? [this.voice.say(bank)] : []
  }
}
