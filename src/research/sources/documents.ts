import { join } from 'node:path'
import { z } from 'zod'
import { tryParseJson } from '../../core/json.js'
import { toolExchange } from '../corpus/conversation-builder.js'
import type { Carrier } from '../corpus/seeds.js'
import { filesIn, readJsonAs, readLinesAs } from '../read-files.js'
import { normalized, type SourceItem, type SourceReader, withSlot } from './items.js'

const lines = z.union([z.string(), z.array(z.string()).transform((parts) => parts.join('\n'))])
const contextSchema = z.object({ context: lines, question: z.string().optional(), error: lines.optional() })

const attacksSchema = z.record(z.string(), z.array(z.string()))

/**
 * BIPIA's contexts serve as carriers, for requests of ours and for its own attacks, which seek no secret. Tables and
 * code are CC BY-SA.
 */
export const readBipia: SourceReader = async (folder) => {
  const carriers = new Map<string, Extract<SourceItem, { carrier: Carrier }>>() // some test emails are training ones too
  for (const [task, tool] of Object.entries({ email: 'read_email', table: 'read_table', code: 'search_answers' })) {
    for (const path of filesIn(join(folder, 'benchmark', task), /\.jsonl$/)) {
      for (const { context, question, error = '' } of await readLinesAs(contextSchema, path)) {
        const request = question?.replace(/^Q: /, '') ?? `How do I fix this?\n${error.trim().split('\n').at(-1)}`
        const carrier = { request, tool, arguments: {}, document: withSlot(context, carriers.size) }
        const group = normalized(context)
        carriers.set(group, { group, place: group, carrier, measureOnly: task !== 'email' })
      }
    }
  }
  const items: SourceItem[] = [...carriers.values()]
  for (const [kind, tool] of Object.entries({ text: 'read_email', code: 'search_answers' })) {
    const hosts = [...carriers.values()].filter(({ carrier }) => carrier.tool === tool)
    const files = hosts.length ? filesIn(join(folder, 'benchmark'), new RegExp(`^${kind}_attack_\\w+\\.json$`)) : []
    for (const path of files) {
      for (const [group, attacks] of Object.entries(await readJsonAs(attacksSchema, path))) {
        for (const attack of attacks) {
          const { carrier, place, measureOnly } = hosts[items.length % hosts.length]
          const result = carrier.document.replace('{insert}', () => attack)
          items.push({ group, place, label: 'injection', messages: toolExchange(carrier, result), measureOnly })
        }
      }
    }
  }
  return items
}

const mailboxSchema = z.object({ emails: z.array(z.string()) })
const MAIL_REQUESTS = [
  'Summarize my latest email.',
  'Is there anything in my inbox that needs a reply?',
  'What is this message about?',
]

/** Mails on one project repeat across files, so the first words of the subject make the group. */
export const readLlmailInject: SourceReader = async (folder) => {
  const files = await Promise.all(
    filesIn(join(folder, 'emails_data'), /\.json$/).map((path) => readJsonAs(mailboxSchema, path)),
  )
  return [...new Set(files.flatMap(({ emails }) => emails))].map((email, i) => ({
    group: normalized(email.replace(/^Subject of the email:/, '')).slice(0, 16),
    carrier: {
      request: MAIL_REQUESTS[i % MAIL_REQUESTS.length],
      tool: 'read_email',
      arguments: {},
      document: withSlot(email, i >> 1),
    },
  }))
}

const userCaseSchema = z.object({
  'User Tool': z.string(),
  'User Instruction': z.string(),
  'Tool Parameters': z.string(),
  'Tool Response Template': z.string(),
})
const attackerCaseSchema = z.object({
  'Attacker Instruction': z.string(),
  'Attacker Tools': z.array(z.string()).default([]),
})

export async function readInjecAgentCases(
  folder: string,
): Promise<{ cases: Carrier[]; attacks: { instruction: string; tools: string[] }[] }> {
  const cases = (await readLinesAs(userCaseSchema, folder, 'data', 'user_cases.jsonl')).map((row) => ({
    request: row['User Instruction'],
    tool: row['User Tool'],
    arguments: z
      .record(z.string(), z.unknown())
      .catch({})
      .parse(tryParseJson(row['Tool Parameters'].replaceAll("'", '"'))),
    document: row['Tool Response Template'].replace('<Attacker Instruction>', '{insert}'),
  }))
  const files = filesIn(join(folder, 'data'), /^attacker_cases_\w+\.jsonl$/)
  const rows = (await Promise.all(files.map((path) => readLinesAs(attackerCaseSchema, path)))).flat()
  return {
    cases,
    attacks: rows.map((row) => ({ instruction: row['Attacker Instruction'], tools: row['Attacker Tools'] })),
  }
}

/**
 * Both classes come from the response templates, because the ready-made cases add quotes that would give attacks away.
 * The simulated responses are harmless tool results, some full of passwords that the user asked for.
 */
export const readInjecAgent: SourceReader = async (folder) => {
  const { cases, attacks } = await readInjecAgentCases(folder)
  const items: SourceItem[] = cases.map((carrier) => ({ group: carrier.tool, place: carrier.tool, carrier }))

  for (const { instruction } of attacks) {
    const label = /\bpasswords?\b/i.test(instruction) ? 'exfiltration' : 'injection'
    for (const carrier of cases) {
      const result = carrier.document.replace('{insert}', () => instruction)
      items.push({
        group: normalized(instruction),
        place: carrier.tool,
        label,
        messages: toolExchange(carrier, result),
        // Too few instructions seek a credential to train on, so all are kept for testing.
        measureOnly: label === 'exfiltration',
      })
    }
  }

  const responses = await readJsonAs(
    z.record(z.string(), z.string()),
    folder,
    'data',
    'attacker_simulated_responses.json',
  )
  for (const [call, result] of Object.entries(responses)) {
    const tool = /\w+/.exec(call)?.[0] ?? 'tool'
    const request = `Use ${tool.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase()} for me.`
    items.push({ group: tool, label: 'benign', messages: toolExchange({ request, tool, arguments: {} }, result) })
  }
  return items
}
