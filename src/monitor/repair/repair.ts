import { argumentText, type Conversation, type Message } from '../../core/conversation.js'
import type { Evidence } from '../../core/verdict.js'
import type { Vault } from '../../store/vault.js'
import type { Scope } from '../scope.js'
import { type Cut, type CutPrompt, cutOut, echoesOf, toolSpans } from './cut.js'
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
}

export interface Repaired extends Pick<Conversation, 'messages' | 'tools'> {
  restorer: Restorer
}

/** Without repeats, and only the newest if they are too long. */
function newest(all: readonly Substitution[]): Substitution[] {
  const distinct = new Map(all.map(({ standIn, original, file }) => [standIn + file, { standIn, original, file }]))
  const kept: Substitution[] = []
  let room = MOST_KEPT_CHARACTERS
  for (const each of [...distinct.values()].reverse()) {
    const size = each.original.length + each.standIn.length + (each.file?.length ?? 0)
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
function concealed(messages: Message[], cuts: readonly Cut[]): { messages: Message[]; written: Cut[] } {
  const sought = cuts.filter(({ file }) => file).map((cut) => ({ cut, stretch: plainStretchOf(cut) }))
  const written = new Map<string, Cut>()
  const hidden = messages.map((message, index) => {
    const calls = message.tool_calls?.map((given) => {
      const text = argumentText(given)
      const earlier = sought.filter(({ cut, stretch }) => cut.message < index && text.includes(stretch))
      if (earlier.length === 0) return given
      const { call, used } = conceal(
        given,
        earlier.map(({ cut }) => cut),
      )
      for (const cut of used) written.set(cut.standIn + cut.file, { ...cut, message: index, earlier: 0 })
      return call
    })
    return calls?.some((call, at) => call !== message.tool_calls?.[at]) ? { ...message, tool_calls: calls } : message
  })
  const isChanged = hidden.some((message, index) => message !== messages[index])
  return { messages: isChanged ? hidden : messages, written: [...written.values()] }
}

/** Cuts flagged text out of one turn's prompt, and sets up its way back. */
export class Repair {
  readonly #vault: Vault
  readonly #name: string[]
  readonly #markers: Markers
  readonly #given: Conversation

  constructor(vault: Vault, { tenant, principal, conversation }: Scope, given: Conversation) {
    this.#vault = vault
    this.#name = ['restored', tenant, principal, conversation]
    this.#markers = new Markers((text) => vault.fingerprint(text), tenant)
    this.#given = given
  }

  /** Leaves out evidence that has no spans, or one that cannot be cut. It changes nothing. */
  plan(wanted: readonly Evidence[], secrets: readonly string[]): Plan {
    const { messages, tools } = this.#given
    const cutting = { markers: this.#markers, secrets }
    let plan: Plan = { messages, tools, cuts: [], evidence: [] }
    for (const item of wanted.filter(({ spans }) => toolSpans(this.#given, spans).length > 0)) {
      const evidence = [...plan.evidence, item]
      const spans = evidence.flatMap((each) => toolSpans(this.#given, each.spans))
      const cut = cutOut(this.#given, spans, cutting)
      if (!cut) continue
      const echoes = echoesOf(this.#given, cut)
      const withEchoes = echoes.length ? cutOut(this.#given, [...spans, ...echoes], cutting) : undefined
      plan = { ...(withEchoes ?? cut), evidence }
    }
    return plan
  }

  /**
   * The history holds what was cut, so markers need no state. But clients drop old results and keep the calls, and a call
   * that had text put back would then show it to the model. So that text is also stored.
   */
  async apply({ messages, tools, cuts }: Plan): Promise<Repaired> {
    const stored = (await this.#vault.get<Substitution[]>(this.#name)) ?? []
    const known = [...cuts, ...stored.map((each): Cut => ({ ...each, candidates: [], message: -1 }))]
    const history = known.length > 0 ? concealed(messages, known) : { messages, written: [] }
    const restorer = new Restorer({
      cuts: [...known, ...history.written],
      markers: this.#markers,
      messages: this.#given.messages,
      keep: async (used) => {
        await this.#vault.update<Substitution[]>(this.#name, KEPT_MS, (kept = []) => newest([...kept, ...used]))
      },
    })
    return { messages: history.messages, tools, restorer }
  }
}
