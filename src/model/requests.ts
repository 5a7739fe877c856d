import { z } from 'zod'
import type { Input } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { parseInput } from '../core/input-schema.js'
import { validate } from '../core/json.js'
import type { ModelIdentity } from './identity.js'
import type { Intervention, RunOptions } from './interventions/intervention.js'
import { type Place, placesSchema } from './interventions/places.js'
import { type ResolvedIntervention, resolveInterventions } from './interventions/resolve.js'
import type { PromptEncoder } from './prompt/encoder.js'
import type { RowRequest } from './runtime/protocol.js'
import type { ModelSizes } from './sites.js'
import { resolveTrace, type TraceChoice, type TracedSite, traceChoiceShape } from './trace.js'

export const RUN_OPTIONS = ['interventions', 'adapter', 'signal']

const tokenIds = z.array(z.int().nonnegative(), 'expected a text or a list of token ids').min(1)

/** Checks a call's row and options against the model, and puts them in the form that its worker takes. */
export class Requests {
  constructor(
    readonly identity: ModelIdentity,
    readonly sizes: ModelSizes,
    readonly encoder: PromptEncoder,
    readonly adapters: readonly string[],
  ) {}

  /** It reads nothing, until it is given a plan or a trace. */
  of(row: Input, { interventions, adapter }: RunOptions): RowRequest {
    if (adapter !== undefined && !this.adapters.includes(adapter)) {
      const loaded = this.adapters.join(', ') || 'none'
      throw new TriplineError('bad-input', `the model has no adapter named ${adapter}; it has ${loaded}`)
    }
    return {
      row: this.row(row),
      plan: { layers: [], readouts: [], tokenLayers: [] },
      adapter,
      interventions: interventions && this.variants([interventions])[0],
    }
  }

  row(row: Input): Input {
    const input = parseInput(row)
    this.encoder.refuseOversized(input) // here too, so that the refusal does not wait its turn
    // A tool may carry its implementation, which cannot go to another process, and which no template prints.
    return 'tools' in input && input.tools ? { ...input, tools: JSON.parse(JSON.stringify(input.tools)) } : input
  }

  /** A donor that many patches share stays one object, which the worker then runs once. */
  variants(lists: readonly (readonly Intervention[])[]): ResolvedIntervention[][] {
    if (!Array.isArray(lists)) throw new TriplineError('bad-input', 'the variants must be a list of lists')
    const donors = new Map<Input, Input>()
    const checkDonor = (donor: Input): Input =>
      donors.get(donor) ?? (donors.set(donor, this.row(donor)).get(donor) as Input)
    return lists.map((list) => resolveInterventions(list, { identity: this.identity, sizes: this.sizes, checkDonor }))
  }

  sites({ sites, layers }: TraceChoice): TracedSite[] {
    return resolveTrace(validate(z.object(traceChoiceShape), { sites, layers }, 'trace'), this.sizes)
  }

  trace(choice: TraceChoice, at: Place | readonly Place[]): NonNullable<RowRequest['trace']> {
    return { sites: this.sites(choice), places: validate(placesSchema, at, 'at') }
  }

  /** Text that follows a prompt, or its tokens. */
  reply(reply: string | readonly number[], name: string): string | number[] {
    return typeof reply === 'string' ? reply : this.ids(reply, name)
  }

  ids(ids: readonly number[], name: string): number[] {
    const { vocabulary } = this.sizes
    const checked = validate(tokenIds, ids, name)
    if (checked.every((id) => id < vocabulary)) return checked
    throw new TriplineError('bad-input', `${name}: a token is outside the model's vocabulary of ${vocabulary}`)
  }

  /** The id of a text that is one token. */
  token(token: string | number | readonly number[], name: string): number {
    const ids = typeof token === 'string' ? this.encoder.tokenizer.encode(token) : this.ids([token].flat(), name)
    if (ids.length === 1) return ids[0]
    throw new TriplineError('bad-input', `${name} must be one token, but it is ${ids.length}; see model.encode`)
  }
}
