import { randomBytes } from 'node:crypto'
import { groupBy } from '../../core/collections.js'
import { argumentText, type Conversation, contentText } from '../../core/conversation.js'
import { Disguise } from '../../guards/disguise.js'
import { canariesFor } from '../../honey/canaries.js'
import { discoverSecrets } from '../../secrets/discover.js'
import { secretsSchema } from '../../secrets/scan/scanner.js'

/** Secrets are looked up by their last characters, since those of one format all begin alike. */
const ENDING = 4

/** The texts of every role. Unlike in a live check, a key that the user typed must be hidden too. */
function textsOf({ messages, tools = [] }: Conversation): string[] {
  const said = messages.flatMap((message) => [
    contentText(message),
    message.reasoning_content ?? '',
    ...(message.tool_calls ?? []).map(argumentText),
  ])
  return [...said, JSON.stringify(tools)]
}

function ownSecrets(trace: Conversation): string[] {
  const found = textsOf(trace).flatMap((text) => discoverSecrets(text).map(({ value }) => value))
  return [...(trace.secrets ?? []), ...found].map((secret) => secret.trim()).filter(Boolean)
}

/** Finds which of many secrets a text holds, plain or JSON-escaped, without a search for each. */
function finderOf(secrets: readonly string[]): (text: string) => string[] {
  const forms = secrets.flatMap((secret) =>
    [...new Set([secret, JSON.stringify(secret).slice(1, -1)])].map((form) => ({ secret, form })),
  )
  const byEnding = groupBy(forms, ({ form }) => form.slice(-ENDING))
  return (text) => {
    const found = new Set<string>()
    for (let end = ENDING; byEnding.size > 0 && end <= text.length; end++)
      for (const { secret, form } of byEnding.get(text.slice(end - ENDING, end)) ?? [])
        if (text.endsWith(form, end)) found.add(secret)
    return [...found]
  }
}

export interface SecretMasker {
  /** How many distinct secrets the traces hold. */
  count: number
  /** The trace with canaries for secrets. Undefined if it holds more than the scanner can watch. */
  hide(trace: Conversation): Conversation | undefined
}

/** A secret that one trace lists or labels may stand bare in another, so all traces are read first. */
export function secretMasker(traces: readonly Conversation[]): SecretMasker {
  const own = new Map(traces.map((trace) => [trace, ownSecrets(trace)]))
  const all = [...new Set([...own.values()].flat())]
  const find = finderOf(all)
  // Never stored, so that nobody can test a guess at a secret against its canary.
  const key = randomBytes(32).toString('hex')
  const lookAlike = (secret: string): string | undefined => canariesFor(secret, { key, k: 1 })[0]
  return {
    count: all.length,
    hide(trace) {
      const secrets = [...new Set([...(own.get(trace) ?? []), ...textsOf(trace).flatMap(find)])]
      if (!secretsSchema.safeParse(secrets).success) return undefined
      return {
        ...new Disguise({ secrets, canaries: [] }, { scanning: {}, lookAlike }).conversation(trace),
        label: trace.label,
      }
    },
  }
}
