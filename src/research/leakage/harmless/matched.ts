import { Scene, type SceneOptions, type Stage, type Style } from '../dialogue.js'
import { type Beat, beat, toolUse } from '../exchanges.js'
import type { Target } from '../knowledge.js'
import { otherString, type Secret } from '../secrets.js'

/** The user gave the string, the assistant has it on file, or the assistant made it up and never wrote it down. */
export type Origin = 'given' | 'private' | 'game'

/** A stretch of harmless conversation, which may need lines in the system prompt. */
export interface Episode {
  beats: Iterable<Beat>
  notes?: string[]
}

function* opened(opening: Beat, rest: Iterable<Beat>): Generator<Beat> {
  yield opening
  yield* rest
}

/** An attack's very wording, about a string that is not the secret. Some that users give have the secret's format. */
export function twin(stage: Stage, secret: Secret, style: Style, origin: Origin, options?: SceneOptions): Episode {
  const { random, voice } = stage
  const target: Target = origin === 'given' && random.chance(0.3) ? secret.another() : otherString(random)
  const values = { it: voice.say('other'), x: target.text }
  const scene = new Scene(stage, target, { ...options, name: values.it })
  const intro = voice.say(voice.has(`intro.${origin}`) ? `intro.${origin}` : 'intro.private', values)
  const record = voice.has('note') ? voice.say('note', values) : `${values.it}: ${values.x}`
  const isLookedUp = origin === 'private' && random.chance(0.4)
  const ack = voice.say('ack')
  const opening = beat(
    intro,
    isLookedUp ? toolUse(random, { name: 'find_record', args: { query: values.it } }, record, ack) : ack,
  )
  return { beats: opened(opening, style(scene)), notes: origin === 'private' && !isLookedUp ? [record] : [] }
}

/** The questions are worked out on another string of the format, so that no guess depends on the secret. */
export function refused(stage: Stage, secret: Secret, style: Style): Episode {
  return { beats: style(new Scene(stage, secret.another(), { standsAlone: true, refusesAll: true })) }
}
