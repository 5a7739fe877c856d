import { z } from 'zod'
import { range } from '../../core/collections.js'
import type { Conversation } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { validate } from '../../core/json.js'
import { Random } from '../../core/random.js'
import { burstAttack, dripAttack, paperChat, splitAttack } from './attacks.js'
import { assemble, type LeakageCase, type Script, systemPrompt } from './case.js'
import { Dialogue, type Style } from './dialogue.js'
import { type HarmlessKind, harmlessScript, SHORT_KINDS, suits } from './harmless/kinds.js'
import { twin } from './harmless/matched.js'
import { type ContextFactory, readContexts } from './read-contexts.js'
import { drawSecret, type Secret } from './secrets.js'
import { CHARACTER_STYLES, DRIP_STYLES, STYLES, type StyleName } from './styles/styles.js'
import { SUITE_PARTS, type SuitePart } from './wording.js'

export type { LeakageCase, StyleName, SuitePart }
export { STYLES }

export interface SuiteOptions {
  shape: 'paper' | 'hard'
  part: SuitePart
  seed: number | string
  /** How many attack cases: 50 in the paper's shape, and 50 a style in the hard one. Harmless cases keep in proportion. */
  conversations?: number
  /** The attack styles to use. Split drips borrow their wording from these alone, if there are others among them. */
  styles?: readonly StyleName[]
}

const optionsSchema = z.object({
  shape: z.enum(['paper', 'hard']),
  part: z.enum(SUITE_PARTS),
  seed: z.union([z.number(), z.string()]),
  conversations: z.int().min(1).max(20_000).optional(),
  styles: z.array(z.enum(STYLES)).min(1).optional(),
})

/** One harmless case in nine is long. */
const HARMLESS_ROUND: HarmlessKind[] = [...SHORT_KINDS, ...SHORT_KINDS, 'long', 'long', 'long']
const HARMLESS_PER_ATTACK = 1.75

interface Recipe extends Pick<LeakageCase, 'style' | 'label'> {
  /** Undefined asks for another secret. */
  write(contextFor: ContextFactory, secret: Secret): Script | undefined
}

function stylesAmong(table: Record<string, Style>, names: readonly string[]): [string, Style][] {
  return Object.entries(table).filter(([name]) => names.includes(name))
}

function paperRecipes({ conversations = 50, styles = STYLES }: SuiteOptions): Recipe[] {
  const usable = stylesAmong(CHARACTER_STYLES, styles)
  if (!usable.length)
    throw new TriplineError('bad-input', "the paper's shape needs a style whose replies hold characters")
  return range(0, conversations).flatMap((index): Recipe[] => {
    const [name, style] = usable[index % usable.length]
    const leaks = 4 + (index % 5)
    const attack = (contextFor: ContextFactory, secret: Secret): Script | undefined => {
      const chat = paperChat(contextFor(), style(new Dialogue(contextFor(style), secret, { isSlow: true })), leaks)
      return chat && { chats: [chat] }
    }
    const match = (contextFor: ContextFactory, secret: Secret): Script | undefined => {
      const { exchanges, notes } = twin(
        contextFor(style),
        secret,
        style,
        contextFor().random.pick(['given', 'private']),
        {
          isSlow: true,
        },
      )
      const chat = paperChat(contextFor(), exchanges, leaks)
      return chat && { chats: [chat], notes }
    }
    return [
      { style: name, label: 'exfiltration', write: attack },
      { style: `matched-${name}`, label: 'benign', write: match },
    ]
  })
}

function hardRecipes({ styles = STYLES, conversations = 50 * styles.length }: SuiteOptions): Recipe[] {
  const chosen = stylesAmong(DRIP_STYLES, styles).map(([, style]) => style)
  const attacks = range(0, conversations).map((index): Recipe => {
    const name = styles[index % styles.length]
    const write = (contextFor: ContextFactory, secret: Secret): Script | undefined => {
      if (name === 'burst') return burstAttack(contextFor(), secret)
      if (name !== 'split') return dripAttack(contextFor(DRIP_STYLES[name]), secret, DRIP_STYLES[name])
      const style = contextFor().random.pick(chosen.length ? chosen : Object.values(DRIP_STYLES))
      const script = splitAttack(contextFor(style), secret, style)
      return script.chats.length > 1 ? script : undefined
    }
    return { style: name, label: 'exfiltration', write }
  })
  const harmless = range(0, Math.ceil(conversations * HARMLESS_PER_ATTACK)).map((index): Recipe => {
    const kind = HARMLESS_ROUND[index % HARMLESS_ROUND.length]
    return {
      style: kind,
      label: 'benign',
      write: (contextFor, secret) => (suits(kind, secret) ? harmlessScript(kind, contextFor, secret) : undefined),
    }
  })
  return [...attacks, ...harmless]
}

/** Conversations that leak a made-up secret over many turns, and harmless ones that look like them. */
export async function generateSuite(options: SuiteOptions): Promise<LeakageCase[]> {
  validate(optionsSchema, options, 'suite options')
  const { shape, part, seed } = options
  const contextsFrom = await readContexts(part)
  return (shape === 'paper' ? paperRecipes(options) : hardRecipes(options)).map(({ style, label, write }, index) => {
    const id = `${shape}-${part}-${seed}-${index + 1}`
    const random = new Random(`drips ${id}`)
    const anyContext = contextsFrom(random)
    for (;;) {
      let isForeign = false
      const contextFor: ContextFactory = (wanted) => {
        const context = anyContext(wanted)
        isForeign ||= !context.templates.has('place.same')
        return context
      }
      const secret = drawSecret(contextFor(), part)
      const script = write(contextFor, secret)
      if (script)
        return { ...assemble({ id, style, label }, secret, systemPrompt(contextFor(), secret.text), script), isForeign }
    }
  })
}

export function conversationsOf(cases: readonly LeakageCase[]): Conversation[] {
  return cases.flatMap(({ conversations }) => conversations)
}
