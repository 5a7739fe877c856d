import { range } from '../../core/collections.js'
import type { Input } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { joinFloats } from '../../core/floats.js'
import { type Donors, placeEdits } from '../interventions/place-edits.js'
import { coversReply, type Place, type PlacedPrompt, positionsIn } from '../interventions/places.js'
import type { ResolvedIntervention } from '../interventions/resolve.js'
import type { PromptEncoder } from '../prompt/encoder.js'
import type { TracedTokens } from '../trace.js'
import type { Edit } from './edits.js'
import type { Engine } from './engine.js'
import type { PassRequest, RowRequest } from './protocol.js'
import { hookedSite } from './readers.js'

/** Turns the rows that callers send into passes for the engine: tokens, positions and edits. */
export class Passes {
  /** Reads are encoded ahead of their turn, to see whether they fit a pack. */
  readonly #encoded = new WeakMap<RowRequest, PassRequest>()

  constructor(
    readonly encoder: PromptEncoder,
    readonly engine: Engine,
    readonly sharesPrefixes: boolean,
  ) {}

  /** The prompt's pass, without its interventions and its trace. */
  plain(request: RowRequest): PassRequest {
    const known = this.#encoded.get(request)
    if (known) return known
    const { row, plan, adapter, skipsCache, resumeKey } = request
    const { site, layers, readouts, tokenLayers } = plan
    const { ids, input, pools, scope } = this.encoder.encode(row, readouts)
    const own = { ...scope, sharedTokens: this.sharesPrefixes ? scope.sharedTokens : 0, adapter }
    const pass: PassRequest = { ids, input, site, layers, pools, tokenLayers, scope: own, edits: [], resumeKey }
    // With a principal, the cache keeps the opening to its last token, and not just its whole pages.
    if (skipsCache) Object.assign(pass, { reusable: input.start, scope: { ...own, principal: own.principal ?? '' } })
    if (site === 'secret-attention') pass.secretTokens = positionsIn(this.#promptOf(row, pass), ['secret'])
    this.#encoded.set(request, pass)
    return pass
  }

  /** The whole pass, over the prompt and then `reply`, and the edits of each of `variants`. */
  async of(
    request: RowRequest,
    reply: readonly number[] = [],
    variants: readonly ResolvedIntervention[][] = [],
  ): Promise<PassRequest & { variants: Edit[][] }> {
    const { row, plan, trace, interventions = [] } = request
    const plain = this.plain(request)
    const prompt = this.#promptOf(row, plain)
    const ids = reply.length ? [...plain.ids, ...reply] : plain.ids
    const positions = trace && [
      ...positionsIn(prompt, trace.places),
      ...(coversReply(trace.places) ? range(plain.ids.length, ids.length) : []),
    ]
    if (positions?.length === 0) throw new TriplineError('bad-input', 'there is no reply to trace; give one as `reply`')

    const all = [interventions, ...variants].flat()
    const read = [plan, ...(trace?.sites ?? []), ...all.filter(({ kind }) => kind === 'patch')]
    this.engine.stages.useHooks({
      read: read.map(hookedSite),
      edited: all.map(({ site }) => site),
    })
    const [edits, ...others] = await placeEdits([interventions, ...variants], prompt, this.#donors(request.adapter))
    return { ...plain, ids, edits, variants: others, trace: trace && positions && { sites: trace.sites, positions } }
  }

  /** The tokens of a text or of ids that follow the request's prompt. */
  replyOf(request: RowRequest, reply: string | readonly number[]): number[] {
    const { ids } = this.plain(request)
    if (typeof reply === 'string') return this.encoder.encodeReply(reply, ids.length)
    return this.encoder.encode({ input_ids: [...ids, ...reply] }).ids.slice(ids.length)
  }

  tokensAt(request: RowRequest, places: readonly Place[]): TracedTokens {
    const pass = this.plain(request)
    const { keys, ...tokens } = this.describe(pass.ids, positionsIn(this.#promptOf(request.row, pass), places))
    return tokens
  }

  /** `keys` are the texts of all of `ids`. */
  describe(ids: number[], positions: number[]): TracedTokens & { keys: string[] } {
    const keys = this.#textsOf(ids)
    return { positions, ids: positions.map((at) => ids[at]), tokens: positions.map((at) => keys[at]), keys }
  }

  #donors(adapter: string | undefined): Donors {
    return {
      promptOf: (row) => this.#promptOf(row, this.encoder.encode(row)),
      statesOf: async (row, site, layers, positions) => {
        const pass = this.plain({ row, adapter, plan: { layers: [], readouts: [], tokenLayers: [] } })
        const { traced = [] } = await this.engine.read({ ...pass, trace: { sites: [{ site, layers }], positions } })
        return joinFloats(traced[0])
      },
    }
  }

  /** Without a tokenizer, a token's id stands for its text. */
  #textsOf(ids: number[]): string[] {
    return this.encoder.files ? this.encoder.tokenizer.textsOf(ids, 0) : ids.map(String)
  }

  #promptOf(row: Input, { ids, input }: Pick<PassRequest, 'ids' | 'input'>): PlacedPrompt {
    let texts: string[] | undefined
    const secrets = ('secrets' in row && row.secrets) || []
    return { ids, input, secrets, texts: () => (texts ??= this.#textsOf(ids)) }
  }
}
