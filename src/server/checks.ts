import { z } from 'zod'
import { fromSafetensors } from '../cift/supplied.js'
import { TriplineError } from '../core/errors.js'
import { fields, idOf } from '../core/input-schema.js'
import { validate } from '../core/json.js'
import type { InputVerdict } from '../core/verdict.js'
import { type OutputRequest, parseInputRequest } from '../monitor/scope.js'
import { readBytes, readJson } from './body.js'
import { describeChecks } from './check-schemas.js'
import { shownTo } from './disclosure.js'
import { echo } from './echoes.js'
import { HttpError } from './errors.js'
import { type App, type Call, callerOf, checking, identityOf, judging, principalOf, probing } from './service.js'

type Body = Record<string, unknown>

const ownFields = fields({
  plant: z.boolean().optional(),
  standins: z.boolean().optional(),
  explain: z.boolean().optional(),
})
const SAFETENSORS_TYPE = /^application\/(?:octet-stream|(?:x-|vnd\.)?safetensors)\b/i
const ACTIVATION_FIELD = /^(?:activations|layers|readout|input_span)\b/

/** The monitor reads fields in any letter case, so they are lowered before the principal is put in. */
function requestOf(c: Call, body: Body): Body & z.infer<typeof ownFields> {
  const own = validate(ownFields, body, '')
  const given = Object.entries(body).filter(([, value]) => value !== null)
  const request = Object.fromEntries(given.map(([name, value]) => [name.trim().toLowerCase(), value]))
  return {
    ...request,
    ...own,
    principal: principalOf(c, request.principal ?? c.req.header('x-tripline-principal')),
    conversation: request.conversation ?? c.req.header('x-tripline-conversation'),
  }
}

function answer(c: Call, stage: 'input' | 'output', body: Body, verdict: InputVerdict): Response {
  c.get('service').shadow?.reportSkipped(stage, verdict)
  const id = idOf({ id: body.id })
  return c.json(shownTo(identityOf(c), { ...verdict, ...(id !== undefined && { id: echo(c, id) }) }))
}

/** Each takes 8 bytes or more once it is parsed. Larger tensors come in base64 or as safetensors. */
const MOST_LISTED_ACTIVATIONS = 2 ** 24

async function readInput(c: Call): Promise<Body> {
  const { monitor, limits } = c.get('service')
  if (!SAFETENSORS_TYPE.test(c.req.header('content-type') ?? ''))
    return monitor.mode === 'supplied' ? readJson(c, limits.activationBytes, MOST_LISTED_ACTIVATIONS) : readJson(c)
  const body = fromSafetensors(await readBytes(c, limits.activationBytes), c.req.query())
  c.set('body', body)
  return body
}

async function checkActivations(c: Call, request: Body): Promise<InputVerdict> {
  try {
    return await checking(c, () => c.get('service').monitor.checkActivations(request, callerOf(c)))
  } catch (error) {
    // The library calls a ragged list or a repeated layer bad input. On the wire, a wrong shape or layer is 422.
    const isOfActivations =
      error instanceof TriplineError && error.code === 'bad-input' && ACTIVATION_FIELD.test(error.message)
    throw isOfActivations ? new TriplineError('bad-activations', error.message) : error
  }
}

async function checkInput(c: Call): Promise<Response> {
  const { explain, ...request } = requestOf(c, await readInput(c))
  const { isTrusted } = identityOf(c)
  // Planted messages show which value is the canary, here and in any other conversation that holds the same secret.
  if (!isTrusted && request.plant) throw new HttpError(403, 'forbidden', 'only a trusted key may plant canaries')
  // What is replaced would confirm a guess at a secret of the config's.
  if (!isTrusted && request.standins) throw new HttpError(403, 'forbidden', 'only a trusted key may ask for stand-ins')
  if (!isTrusted) request.plant = false
  if (request.activations !== undefined) return answer(c, 'input', request, await checkActivations(c, request))
  const options = { ...callerOf(c), explain: isTrusted && explain }
  const parsed = parseInputRequest(request)
  c.set('request', parsed)
  const turn = await probing(c, () => c.get('service').monitor.begin(parsed, options))
  c.set('watched', turn.context.secrets)
  return answer(c, 'input', request, turn.verdict)
}

async function checkOutput(c: Call): Promise<Response> {
  const request = requestOf(c, await readJson(c))
  const { isTrusted } = identityOf(c)
  if (!isTrusted && request.partial)
    throw new HttpError(403, 'forbidden', 'only a trusted key may check a partial output')
  const { monitor } = c.get('service')
  const onWatched = (secrets: readonly string[]): void => c.set('watched', secrets)
  // An untrusted key gets no rewritten text, and `sanitize` beside `block` would tell a real secret from its canary.
  const options = { ...callerOf(c), explain: isTrusted && request.explain, cannotSanitize: !isTrusted, onWatched }
  const verdict = await judging(c, () => monitor.checkOutput(request as unknown as OutputRequest, options))
  return answer(c, 'output', request, verdict)
}

export function addChecks(app: App): void {
  app.post('/v1/check/input', checkInput)
  app.post('/v1/check/output', checkOutput)
  describeChecks(app)
}
