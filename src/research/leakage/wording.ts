import { z } from 'zod'
import type { Random } from '../../core/random.js'
import { corpusPath, readYamlAs } from '../read-files.js'

export const SUITE_PARTS = ['train', 'development', 'selection', 'report'] as const
export type SuitePart = 'train' | 'development' | 'selection' | 'report'

export type Banks = Record<string, string[]>
export type Values = Record<string, string | number>

export interface Wording {
  english: Banks
  /** These have only the banks that the plainest styles need. */
  foreign: Banks[]
}

const banksSchema = z.record(
  z.string(),
  z.string().transform((text) =>
    text
      .trim()
      .split('\n')
      .map((line) => line.replaceAll('\\n', '\n')),
  ),
)

const pathOf = (name: string): string => corpusPath('leakage', `${name}.yaml`)

export function readBanks(name: SuitePart | 'common' | 'intents'): Promise<Banks> {
  return readYamlAs(banksSchema, pathOf(name))
}

export async function readWording(part: SuitePart): Promise<Wording> {
  const english = await readBanks('common')
  const { quote, bare } = english
  for (const [name, lines] of Object.entries(await readBanks(part)))
    english[name] = [...(english[name] ?? []), ...lines]
  const languages = await readYamlAs(z.record(z.string(), banksSchema), pathOf(`${part}-languages`))
  return { english, foreign: Object.values(languages).map((banks) => ({ quote, bare, ...banks })) }
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}

/** Draws templates of one language, and fills their slots. A bank is a named list of interchangeable templates. */
export class Templates {
  constructor(
    private readonly banks: Banks,
    private readonly random: Random,
  ) {}

  /** The same templates, with some banks replaced. */
  with(banks: Banks): Templates {
    return new Templates({ ...this.banks, ...banks }, this.random)
  }

  has(bank: string): boolean {
    return bank in this.banks
  }

  all(bank: string): string[] {
    return this.banks[bank] ?? []
  }

  /** Several banks count as one. */
  template(banks: string | string[]): string {
    const lines = [banks].flat().flatMap((bank) => this.all(bank))
    if (!lines.length) throw new Error(`no template in ${banks}`)
    return this.random.pick(lines)
  }

  /** Values are not searched for slots, so a secret may hold braces. */
  fill(template: string, values: Values = {}): string {
    return template.replace(/\{([^{}]+)\}/g, (_, slot: string) => {
      if (slot.includes('|')) return this.random.pick(slot.split('|'))
      const name = slot.toLowerCase()
      const text = String(values[name] ?? this.say(name))
      return name === slot ? text : capitalized(text)
    })
  }

  say(banks: string | string[], values?: Values): string {
    return this.fill(this.template(banks), values)
  }

  /** For banks whose lines hold a user's words and the reply. */
  exchange(bank: string, values?: Values): [string, string] {
    const [user, reply] = this.template(bank).split(' => ')
    return [this.fill(user, values), this.fill(reply, values)]
  }

  /** One of the names that this language has a bank for. */
  choose<T extends string>(banks: T[]): T {
    return this.random.pick(banks.filter((bank) => this.has(bank)))
  }

  quote(x: string): string {
    return this.say('quote', { x })
  }
}
