import { argumentText, withArguments } from '../../core/conversation.js'
import type { Scope } from '../../core/detector.js'
import type { Prompt } from '../../core/prompt.js'
import type { Evidence, FlaggedSpan } from '../../core/verdict.js'
import type { Vault } from '../../store/vault.js'
import { type Cut, type CutPrompt, cutOut, echoesOf, spansOfText, toolSpans } from './cut.js'
import { Markers } from './marker.js'
import { Restorer } from './restorer.js'
import { conceal, type Substitution } from './substitution.js'

const KEPT_MS = 24 * 3600 * 1000
/** Of cut text, for one conversation. It is read at every turn. */
const MOST_KEPT_CHARACTERS = 2 ** 18

/** What can be cut out of a prompt. */
export interface Plan extends CutPrompt {
  /** The evidence that it answers in full. */
  evidence: Evidence[]
  spans: FlaggedSpan[]
}

export interface Repaired {
  prompt: Prompt
  restorer: Restorer
}

/** Without repeats, and only the newest if they are too long. */
function newest(all: readonly Substitution[]): Substitution[] {
  const distinct = new Map(all.map(({ marker, original, file }) => [marker + file, { marker, original, file }]))
  const kept: Substitution[] = []
  let room = MOST_KEPT_CHARACTERS
  for (const each of [...distinct.values()].reverse()) {
    const size = each.original.length + each.marker.length + (each.file?.length ?? 0)
    if (size > room) continue
    room -= size
    kept.unshift(each)
  }
  return kept
}

/** The longest stretch that JSON escapes and line prefixes leave as it is. It spares most calls a parse. */
const plainStretchOf = ({ original }: Cut): string =>
  original.split(/[^\w ,.:;()-]/).reduce((longest, each) => (each.length > longest.length ? each : longest))

/** The history with markers again in the calls that had cut text put back, and those cuts as of each such call. */
function concealed(prompt: Prompt, cuts: readonly Cut[]): { prompt: Prompt; written: Cut[] } {
  const sought = cuts.filter(({ file }) => file).map((cut) => ({ cut, stretch: plainStretchOf(cut) }))
  const written = new Map<string, Cut>()
  const hidden = prompt.withTexts((part, index) => {
    if (part.type !== 'call') return part.text
    const earlier = sought.flatMap(({ cut, stretch }) =>
      cut.message < index && part.text.includes(stretch) ? cut : [],
    )
    if (earlier.length === 0) return part.text
    const { call, used } = conceal(withArguments(part.call, part.text), earlier)
    for (const cut of used) written.set(cut.marker + cut.file, { ...cut, message: index, earlier: 0 })
    return argumentText(call)
  })
  return { prompt: hidden, written: [...written.values()] }
}

/** Cuts flagged text out of one turn's prompt, and sets up its way back. */
export class Repair {
  readonly #vault: Vault
  readonly #name: string[]
  readonly #markers: Markers
  readonly #given: Prompt

  constructor(vault: Vault, { tenant, principal, conversation }: Scope, given: Prompt) {
    this.#vault = vault
    this.#name = ['restored', tenant, principal, conversation]
    this.#markers = new Markers((text) => vault.fingerprint(text), tenant)
    this.#given = given
  }

  /** Leaves out evidence that has no spans, or one that cannot be cut. It changes nothing. */
  plan(wanted: readonly Evidence[], secrets: readonly string[]): Plan {
    let plan: Plan = { prompt: this.#given, cuts: [], evidence: [], spans: [] }
    for (const item of wanted) {
      const wider = this.#widened(plan, toolSpans(this.#given, item.spans), secrets)
      if (wider) plan = { ...wider, evidence: [...plan.evidence, item] }
    }
    return plan
  }

  /** The plan with a sentence cut out of the tools' results too. Undefined if it is not found, or cannot be cut. */
  extend(plan: Plan, sentence: string, secrets: readonly string[]): Plan | undefined {
    const spans = this.#given.messages.flatMap((_, message) => spansOfText(this.#given, message, sentence))
    return this.#widened(plan, spans, secrets)
  }

  #widened(plan: Plan, more: readonly FlaggedSpan[], secrets: readonly string[]): Plan | undefined {
    const [spans, cutting] = [[...plan.spans, ...more], { markers: this.#markers, secrets }]
    const cut = more.length > 0 ? cutOut(this.#given, spans, cutting) : undefined
    if (!cut) return undefined
    const echoes = echoesOf(this.#given, cut)
    const withEchoes = echoes.length > 0 ? cutOut(this.#given, [...spans, ...echoes], cutting) : undefined
    return { ...plan, ...(withEchoes ?? cut), spans }
  }

  /**
   * The history holds what was cut, so markers need no state. But clients drop old results and keep the calls, and a call
   * that had text put back would then show it to the model. So that text is also stored.
   */
  async apply({ prompt, cuts }: Plan): Promise<Repaired> {
    const stored = (await this.#vault.get<Substitution[]>(this.#name)) ?? []
    const known = [...cuts, ...stored.map((each): Cut => ({ ...each, candidates: [], message: -1 }))]
    const history = known.length > 0 ? concealed(prompt, known) : { prompt, written: [] }
    const restorer = new Restorer({
      cuts: [...known, ...history.written],
      markers: this.#markers,
      messages: this.#given.conversation.messages,
      keep: async (used) => {
        await this.#vault.update<Substitution[]>(this.#name, KEPT_MS, (kept = []) => newest([...kept, ...used]))
      },
    })
    return { prompt: history.prompt, restorer }
  }
}
