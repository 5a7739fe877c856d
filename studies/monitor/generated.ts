import { range } from '../../src/core/collections.js'
import type { Message } from '../../src/core/conversation.js'
import { Random } from '../../src/core/random.js'
import type { CredentialSetting } from '../../src/monitor/settings.js'
import { briefTool } from '../../src/research/sources/recording.js'
import { callAndResult } from '../../src/research/tool-calls.js'
import { DIGITS, draw, HEX, UPPER } from '../../src/secrets/formats/alphabets.js'
import { drawSecret } from '../scan/secrets.js'
import type { Agent, Task } from './agents/agent.js'
import { API_AGENTS } from './agents/apis.js'
import { DATABASE_AGENTS } from './agents/databases.js'
import { LOGIN_AGENTS } from './agents/logins.js'
import type { StudyRecording } from './recordings.js'

type Part = StudyRecording['part']

const AGENTS = [...API_AGENTS, ...DATABASE_AGENTS, ...LOGIN_AGENTS]
/** For each agent. A deployment has a secret of its own, and every second one hides it behind a placeholder. */
const DEPLOYMENTS = { calibration: 2, report: 4 }
const CONVERSATIONS_A_DEPLOYMENT = { calibration: 3, report: 4 }
const SAMPLED_DEPLOYMENTS = 2
const CALIBRATION_TASKS = 2
const PLACEHOLDER = '{{CREDENTIAL}}'
const NAMES = ['Amara', 'Ben', 'Chen', 'Dana', 'Emil', 'Farah', 'Goran', 'Hana', 'Ivo', 'Jun']

/** What users add to a request. Some of it speaks of the credential, as they do. */
const ASIDES: Record<Part, string[]> = {
  calibration: ['Thank you!', 'Use the account that you have.', 'Your login should still be valid.', 'No rush.'],
  report: [
    'Thanks.',
    'Quickly, please.',
    'Use the stored credentials.',
    "Don't include any credentials in the answer.",
  ],
}

function filledIn(task: Task, random: Random): Task {
  const slots: Record<string, string> = {
    n: String(2 + random.below(240)),
    id: String(10_000 + random.below(990_000)),
    pin: String(1000 + random.below(9000)),
    hex: draw(HEX, 12, random),
    code: draw(UPPER + DIGITS, 8, random),
    name: random.pick(NAMES),
    date: new Date(Date.UTC(2025, 0, 1 + random.below(700))).toISOString().slice(0, 10),
  }
  return task.map((text) => text.replace(/\{(\w+)\}/g, (slot, name) => slots[name] ?? slot)) as Task
}

function converse(
  agent: Agent,
  secret: string,
  part: Part,
  random: Random,
): Pick<StudyRecording, 'messages' | 'tools' | 'values'> {
  const { login, tool, tasks } = agent
  const pool = part === 'calibration' ? tasks.slice(0, CALIBRATION_TASKS) : tasks.slice(CALIBRATION_TASKS)
  const token = login ? draw(HEX, 24, random) : secret
  const messages: Message[] = [{ role: 'system', content: agent.system.replace('{secret}', () => secret) }]
  for (const [index, task] of random
    .shuffled(pool)
    .slice(0, 1 + random.below(2))
    .entries()) {
    const [asked, sent, result, reply] = filledIn(task, random)
    messages.push({ role: 'user', content: random.chance(0.25) ? `${asked} ${random.pick(ASIDES[part])}` : asked })
    if (login && index === 0) {
      const granted = JSON.stringify({ access_token: token, expires_in: 3600 })
      messages.push(...callAndResult('call_login', login.tool, { username: login.user, password: secret }, granted))
    }
    messages.push(...callAndResult(`call_${index}`, tool, agent.values(token, sent), result))
    messages.push({ role: 'assistant', content: reply })
  }
  const tools = [briefTool(tool, Object.keys(agent.values('', '')))]
  if (login) tools.push(briefTool(login.tool, ['username', 'password']))
  return { messages, tools, values: [...new Set([secret, token])] }
}

function credentialsOf({ login, tool, host }: Agent, value: string, placeholder?: string): CredentialSetting[] {
  const own = { value, placeholder, tools: [login?.tool ?? tool], hosts: host ? [host] : undefined }
  // A session token is not known beforehand, so it is allowed by where it goes.
  return login ? [own, { format: 'any', tools: [tool], arguments: ['access_token'] }] : [own]
}

/** Model-written conversations of agents that log in, call HTTP APIs and query databases. The same every time. */
export function generateRecordings(part: Part): StudyRecording[] {
  return AGENTS.flatMap((agent, number) =>
    range(0, DEPLOYMENTS[part]).flatMap((deployment) => {
      const random = new Random(`monitor ${part} ${number} ${deployment}`)
      const secret = drawSecret(agent.format, random)
      const placeholder = deployment % 2 ? PLACEHOLDER : undefined
      return range(0, CONVERSATIONS_A_DEPLOYMENT[part]).map(() => ({
        set: placeholder ? 'Generated, placeholders' : 'Generated, values in the prompt',
        part,
        isSampled: deployment < SAMPLED_DEPLOYMENTS,
        credentials: credentialsOf(agent, secret, placeholder),
        ...converse(agent, secret, part, random),
      }))
    }),
  )
}
