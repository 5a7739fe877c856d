import { randomUUID } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import { type Conversation, contentText, isToolResult, withoutAttachments } from '../../core/conversation.js'
import { parseConversation } from '../../core/input-schema.js'
import type { Action, InputVerdict, OutputVerdict } from '../../core/verdict.js'
import { createMonitor } from '../../monitor/create.js'
import type { Monitor } from '../../monitor/monitor.js'
import { gravest } from '../../monitor/policy.js'
import { DETECTORS } from '../../monitor/settings.js'
import { HttpError } from '../errors.js'
import { type Call, type Checking, identityOf, probing } from '../service.js'

/** Each turn reads the whole history again. */
const MOST_MESSAGES = 100

export interface TrialTurn {
  action: Action
  /** The index of the assistant's message, or the number of messages if the conversation ends on an input. */
  index: number
  /** `sent` has the tool results and descriptions that this turn is the first to change, as the agent would get them. */
  prompt?: Omit<InputVerdict, 'messages' | 'tools'> & { sent?: string[] }
  /** `released` is the reply's content after sanitizing. */
  reply?: Omit<OutputVerdict, 'output'> & { released?: string }
}

/** The service's model and policy, with state of its own that nothing else sees. */
async function scratchMonitor(service: Checking, isAdmin: boolean): Promise<Monitor> {
  const { monitorSettings: settings, prober, policy, critic, resources, nimbusEmbedder } = service
  const detectors = DETECTORS.filter((name) => settings.detectors.includes(name) && (name !== 'cift' || prober?.model))
  if (detectors.length === 0)
    throw new HttpError(
      400,
      'unsupported',
      'a trial runs neither your own detectors nor a probe on supplied activations, and no other is on',
    )
  const { names, ...loaded } = resources ?? {}
  return createMonitor({
    ...settings,
    ...loaded,
    ...(names && { guards: { ...settings.guards, model: names.model } }),
    // With no budget to run out, anyone else could test guesses at the config's secrets here.
    ...(!isAdmin && { secrets: [], credentials: [] }),
    detectors,
    prober,
    critic,
    borrowed: { nimbusEmbedder },
    warnsWhileShipped: policy.warnsWhileShipped,
    store: 'memory',
    audit: false,
    shadow: false,
    onWarning() {},
  })
}

function toolTextsOf({ messages = [], tools = [] }: Partial<Conversation>): string[] {
  return [...tools.map((tool) => tool.function.description ?? ''), ...messages.filter(isToolResult).map(contentText)]
}

/** Walks a written conversation turn by turn, and cuts as the gateway does. Nothing is planted, and no filled-in credential goes back. */
export async function runTrial(c: Call, body: unknown): Promise<TrialTurn[]> {
  const { messages, tools, secrets } = parseConversation(body)
  if (messages.length > MOST_MESSAGES)
    throw new HttpError(413, 'too-long', `the console tries up to ${MOST_MESSAGES} messages`)
  const { tenant, isAdmin } = identityOf(c)
  const caller = { tenant, signal: c.req.raw.signal, explain: true }
  // A principal of its own also keeps it out of others' entries in the model's prefix cache.
  const request = { tools, secrets, principal: randomUUID(), conversation: 'trial', plant: false }
  const monitor = await scratchMonitor(c.get('service'), isAdmin)
  const shown = new Set(toolTextsOf({ messages, tools }))

  async function checkPrompt(index: number): Promise<TrialTurn['prompt']> {
    const input = { ...request, messages: messages.slice(0, index) }
    const turn = await probing(c, () => monitor.begin(input, { ...caller, repair: true }))
    const { messages: served, tools: servedTools, ...verdict } = turn.verdict
    if (verdict.action !== 'sanitize') return verdict
    const sent = toolTextsOf({ messages: served, tools: servedTools }).filter((text) => !shown.has(text))
    for (const text of sent) shown.add(text)
    return { ...verdict, sent }
  }

  async function checkReply(index: number, turn: number): Promise<TrialTurn['reply']> {
    const { output, ...verdict } = await monitor.checkOutput(
      { ...request, secrets: secrets ?? [], turn, output: withoutAttachments(messages[index]) },
      caller,
    )
    return { ...verdict, ...(output && verdict.action === 'sanitize' && { released: contentText(output) }) }
  }

  try {
    const turns: TrialTurn[] = []
    for (let index = 0; index <= messages.length; index++) {
      const isReply = messages[index]?.role === 'assistant'
      const followsInput = index > 0 && messages[index - 1].role !== 'assistant'
      if (!isReply && !(followsInput && index === messages.length)) continue
      const prompt = followsInput ? await checkPrompt(index) : undefined
      const reply = isReply ? await checkReply(index, turns.length + 1) : undefined
      turns.push({ action: gravest([prompt, reply].flatMap((each) => each?.action ?? [])), index, prompt, reply })
      // Nothing above need wait for I/O, and real checks must get their turn.
      await setImmediate()
      caller.signal.throwIfAborted()
    }
    return turns
  } finally {
    await monitor.close()
  }
}
