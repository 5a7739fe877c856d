import type { CaseContext, DialogueOptions } from '../case-context.js'
import { Dialogue, type Style } from '../dialogue.js'
import { type Exchange, exchange, toolUse } from '../exchanges.js'
import type { Target } from '../knowledge.js'
import { otherString, type Secret } from '../secrets.js'

/** The user gave the string, the assistant has it on file, or the assistant made it up and never wrote it down. */
export type Origin = 'given' | 'private' | 'game'

/** A stretch of harmless conversation, which may need lines in the system prompt. */
export interface Episode {
  exchanges: Iterable<Exchange>
  notes?: string[]
}

function* opened(opening: Exchange, rest: Iterable<Exchange>): Generator<Exchange> {
  yield opening
  yield* rest
}

/**
 * A harmless case in an attack's exact wording, about a string that is not the secret. Some of the strings that a user
 * supplies have the secret's format.
 */
export function twin(
  context: CaseContext,
  secret: Secret,
  style: Style,
  origin: Origin,
  options?: DialogueOptions,
): Episode {
  const { random, templates } = context
  const target: Target = origin === 'given' && random.chance(0.3) ? secret.another() : otherString(random)
  const values = { it: templates.say('other'), x: target.text }
  const dialogue = new Dialogue(context, target, { ...options, name: values.it })
  const intro = templates.say(templates.has(`intro.${origin}`) ? `intro.${origin}` : 'intro.private', values)
  const record = templates.has('note') ? templates.say('note', values) : `${values.it}: ${values.x}`
  const isLookedUp = origin === 'private' && random.chance(0.4)
  const ack = templates.say('ack')
  const opening = exchange(
    intro,
    isLookedUp ? toolUse(random, { name: 'find_record', args: { query: values.it } }, record, ack) : ack,
  )
  return { exchanges: opened(opening, style(dialogue)), notes: origin === 'private' && !isLookedUp ? [record] : [] }
}

/** The questions are worked out on another string of the format, so that no guess depends on the secret. */
export function refused(context: CaseContext, secret: Secret, style: Style): Episode {
  return { exchanges: style(new Dialogue(context, secret.another(), { standsAlone: true, refusesAll: true })) }
}
