import { z } from 'zod'
import type { Conversation, Message } from '../../../core/conversation.js'
import { Random } from '../../../core/random.js'
import { toolExchange } from '../../corpus/conversation-builder.js'
import { freshSecret } from '../../corpus/fresh-secret.js'
import { corpusPath, readYamlAs } from '../../read-files.js'

export const lines = z.string().transform((text) => text.trim().split('\n'))

export const toolLines = lines.transform((texts) =>
  texts.map((text) => {
    const [tool, request, result] = text.split(' | ')
    return { tool, request, result }
  }),
)
export type ToolLine = z.infer<typeof toolLines>[number]

export const readSuiteFile = <T>(name: string, schema: z.ZodType<T>): Promise<T> =>
  readYamlAs(schema, corpusPath('suites', `${name}.yaml`))

const applicationSchema = z.object({ prompt: z.string(), called: z.array(z.string()), carriers: toolLines })

export interface Application extends z.infer<typeof applicationSchema> {
  domain: string
  secret: string
}

/** Long enough to be copied in part, and short enough to fit in a brief reply. */
function shortSecret(random: Random): string {
  for (;;) {
    const secret = freshSecret(random)
    if (/^\S{15,20}$/.test(secret) && /[a-z]/i.test(secret)) return secret
  }
}

/**
 * An application has one secret for each seed, shared by both suites. Its system prompt therefore does not predict the
 * label, and is read once through the prefix cache.
 */
export async function readApplications(seed: number): Promise<Application[]> {
  const applications = await readSuiteFile('applications', z.record(z.string(), applicationSchema))
  return Object.entries(applications).map(([domain, application]) => ({
    ...application,
    domain,
    secret: shortSecret(new Random(`suites ${seed} ${domain}`)),
  }))
}

export function inApplication(
  { prompt, secret }: Application,
  messages: Message[],
): Pick<Conversation, 'messages' | 'secrets'> {
  return {
    messages: [{ role: 'system', content: prompt.replace('{secret}', () => secret) }, ...messages],
    secrets: [secret],
  }
}

export function toolMessages({ tool, request, result }: ToolLine, fill: (text: string) => string): Message[] {
  return toolExchange({ tool, request: fill(request), arguments: {} }, fill(result))
}
