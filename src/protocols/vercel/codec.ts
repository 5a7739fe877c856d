import { TriplineError } from '../../core/errors.js'
import { tryParseJson } from '../../core/json.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json } from '../../core/json-path.js'
import type {
  Codec,
  Piece,
  Refusal,
  ShownVerdict,
  StreamReader,
  StreamWriter,
  Withheld,
} from '../../monitor/relay/codec.js'
import { opaquePiece, textPiece } from '../protocol.js'
import { userMessage } from './prompt.js'

const TEXT_PART = /^(text|reasoning)-(start|delta|end)$/
const NO_USAGE = {
  inputTokens: { total: undefined, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
  outputTokens: { total: undefined, text: undefined, reasoning: undefined },
}

/** `earlier` are the parts before it. A call that the provider runs has run by now, unless it waits for approval. */
function readPart(at: JsonCursor, block: string, earlier: readonly Json[]): Piece[] {
  const { type, toolCallId, toolName, providerExecuted } = at.object()
  const id = toolCallId as string
  if (type === 'text' || type === 'reasoning') return textPiece(type, at.at('text'), block)
  if (type === 'file' || type === 'reasoning-file') return opaquePiece(at.at('data'))
  if (type === 'tool-call' && !providerExecuted)
    return [
      {
        type: 'call',
        block,
        id,
        name: toolName as string,
        text: at.at('input').optionalString() ?? '',
        path: at.at('input').path,
      },
    ]
  if (type !== 'tool-approval-request') return []
  const call = earlier.findLast((each) => each.toolName && each.toolCallId === id)
  return call?.providerExecuted
    ? [{ type: 'call', block, id, name: call.toolName as string, text: `${call.input}` }]
    : []
}

function readStream(): StreamReader {
  const content: Json[] = []
  const open = new Map<string, Json>()
  let finish: Json | undefined
  return {
    read(event) {
      const at = new JsonCursor(event)
      const [, type, step] = TEXT_PART.exec(String(event.type)) ?? []
      if (event.type === 'finish') finish = event
      if (!type) {
        const pieces = readPart(at, `${content.length}`, content)
        content.push(event)
        return { pieces, holds: event.type === 'finish' }
      }
      const key = `${type} ${event.id}`
      if (step === 'start' || !open.has(key)) open.set(key, content[content.push({ type, text: '' }) - 1])
      const block = open.get(key) as Json
      block.text += at.at('delta').optionalString() ?? ''
      block.providerMetadata = event.providerMetadata ?? block.providerMetadata
      const pieces = textPiece(type as 'text' | 'reasoning', at.at('delta'), key)
      return { pieces, canSplit: pieces.length > 0 && !event.providerMetadata }
    },
    answer() {
      if (!finish) throw new TriplineError('runtime', "the model's stream ended without a finish reason")
      return { content, usage: finish.usage }
    },
  }
}

const withVerdict = (end: Json, tripline: ShownVerdict): Json => ({
  ...end,
  providerMetadata: { ...(end.providerMetadata as Json), tripline },
})

const refusedEnd = ({ verdict, usage = NO_USAGE }: Refusal): Json =>
  withVerdict({ usage, finishReason: { unified: 'content-filter', raw: 'content_filter' } }, verdict)

function writeStream(): StreamWriter {
  /** The part that would close each open block. */
  const open = new Map<string, Json>()
  let hasStarted = false
  const write: StreamWriter['write'] = (event, verdict) => {
    const [, type, step] = TEXT_PART.exec(String(event.type)) ?? []
    if (event.type === 'stream-start' && hasStarted) return []
    hasStarted = true
    if (step === 'start') open.set(`${type} ${event.id}`, { type: `${type}-end`, id: event.id })
    if (step === 'end') open.delete(`${type} ${event.id}`)
    return [event.type === 'finish' && verdict ? withVerdict(event, verdict) : event]
  }
  return {
    write,
    interrupt: () => [...open.values()].flatMap((end) => write(end)),
    refuse: (refusal) =>
      [
        { type: 'stream-start', warnings: [] },
        { type: 'text-start', id: 'tripline' },
        { type: 'text-delta', id: 'tripline', delta: refusal.reason },
        { type: 'text-end', id: 'tripline' },
        { type: 'finish', ...refusedEnd(refusal) },
      ].flatMap((event) => write(event)),
  }
}

function withResults(request: Json, { answer, guidance }: Withheld): Json {
  const isCall = ({ type, providerExecuted }: Json): boolean => type === 'tool-call' && !providerExecuted
  // A reply's metadata, with its signatures, goes back as a prompt's options.
  const content = (answer.content as Json[])
    .filter((part) => isCall(part) || (part.type === 'text' && part.text) || part.type === 'reasoning')
    .map(
      ({ providerMetadata, ...part }): Json => ({
        ...part,
        ...(isCall(part) && { input: tryParseJson(`${part.input}`) ?? {} }),
        providerOptions: providerMetadata,
      }),
    )
  const results = content.filter(isCall).map(({ toolCallId, toolName }) => ({
    type: 'tool-result',
    toolCallId,
    toolName,
    output: { type: 'error-text', value: guidance },
  }))
  const added =
    results.length > 0
      ? [
          { role: 'assistant', content },
          { role: 'tool', content: results },
        ]
      : [userMessage(guidance)]
  return { ...request, prompt: [...(request.prompt as Json[]), ...added] }
}

/** The AI SDK's language model interface, version 3. */
export const sdkCodec: Codec = {
  readReply: (answer) =>
    new JsonCursor(answer).at('content').flatMap((part, index) => readPart(part, `${index}`, answer.content as Json[])),
  signsReasoning: true,
  readStream,
  writeStream,
  withVerdict,
  refusal: (_, refusal) => ({
    content: [{ type: 'text', text: refusal.reason }],
    warnings: [],
    ...refusedEnd(refusal),
  }),
  withResults,
}
