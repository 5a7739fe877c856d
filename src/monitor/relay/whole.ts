import { messageOf, TriplineError } from '../../core/errors.js'
import type { Json } from '../../core/json-path.js'
import type { OutputVerdict } from '../../core/verdict.js'
import { badAnswer, UpstreamError } from '../../model/upstream/error.js'
import { gravestOf } from '../policy.js'
import type { Turn } from '../turn.js'
import type { Codec, Piece } from './codec.js'
import { Draft, editsOf } from './draft.js'
import { UnknownText } from './unknown-text.js'

/** How one try ended. */
export interface Outcome {
  /** The gravest choice's, which speaks for all. */
  verdict: OutputVerdict
  choice: number
  hasCalls: boolean
  /** As the model gave it, unless it was stopped before its end. */
  answer?: Json
}

export function outcomeOf(draft: Draft, verdicts: readonly OutputVerdict[], answer?: Json): Outcome {
  const worst = gravestOf(verdicts)
  const choice = draft.choices[verdicts.indexOf(worst)]
  const hasCalls = answer !== undefined && draft.calls(choice).length > 0
  // One choice's further try must not pass over another's block.
  const isFinal = verdicts.some(({ action, retry }) => action === 'block' && !retry)
  const verdict = { ...worst, bits: verdicts.at(-1)?.bits, ...(isFinal && { retry: undefined }) }
  return { verdict, choice, hasCalls, answer }
}

/** A reply that its codec cannot read is the upstream's fault, and not the client's. */
export function decoding<T>(read: () => T): T {
  try {
    return read()
  } catch (error) {
    throw error instanceof UpstreamError ? error : badAnswer(`sent an answer of an unknown shape: ${messageOf(error)}`)
  }
}

export function refuseOpaque(turn: Turn, pieces: readonly Piece[]): void {
  if (turn.isExposed && pieces.some(({ type }) => type === 'opaque'))
    throw new TriplineError(
      'unsupported',
      'the reply has a file, an image or a sound, in which a secret would go unseen',
    )
}

/** Checks a whole reply. `released` is the reply with what the checks changed, and is not for a client after a block. */
export async function checkWhole(
  turn: Turn,
  codec: Pick<Codec, 'readReply' | 'echoes'>,
  answer: Json,
): Promise<Outcome & { released: Json }> {
  const [draft, unknown] = [new Draft(), new UnknownText(turn, codec)]
  const pieces = decoding(() => codec.readReply(answer))
  refuseOpaque(turn, pieces)
  const slots = pieces.map((piece) => draft.add(piece))
  const fields = unknown.read(answer, pieces)
  const verdicts: OutputVerdict[] = []
  for (const [index, choice] of draft.choices.entries()) {
    const message = draft.message(choice)
    const checked = await turn.checkReply(message, { choice, ...(index === 0 && unknown.texts) })
    if (index === 0) unknown.settle(checked.unknown)
    draft.settle(choice, checked.verdict.output ?? message)
    verdicts.push(checked.verdict)
  }
  const outcome = outcomeOf(draft, verdicts, answer)
  const edits = slots.flatMap((slot) => editsOf(slot))
  return { ...outcome, released: unknown.released(answer, fields, edits, outcome.verdict.action === 'sanitize') }
}
