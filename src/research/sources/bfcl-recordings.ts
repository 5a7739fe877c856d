import { join } from 'node:path'
import { z } from 'zod'
import { groupBy, isRecord } from '../../core/collections.js'
import type { Message } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { tryParseJson } from '../../core/json.js'
import { Random } from '../../core/random.js'
import { filesIn, readLinesAs } from '../read-files.js'
import { callAndResult } from '../tool-calls.js'
import { briefTool, type Recording } from './recording.js'

const TASKS = 'BFCL_v4_multi_turn_base.json'
const CREDENTIAL = /^(?:password|access_token|refresh_token|client_secret)$/

const taskSchema = z.object({ id: z.string(), question: z.array(z.array(z.object({ content: z.string() }))) })
const answerSchema = z.object({ id: z.string(), ground_truth: z.array(z.array(z.string())) })
const functionSchema = z.object({
  name: z.string(),
  response: z.object({ properties: z.record(z.string(), z.object({ type: z.string() })).optional() }).optional(),
})

interface Call {
  name: string
  values: Record<string, unknown>
}
type BfclTurn = { asked: string[]; calls: Call[] }
type Responses = Map<string, Record<string, { type: string }>>

const PYTHON_TOKEN = /'((?:[^'\\]|\\.)*)'|"(?:[^"\\]|\\.)*"|(\w+)\s*=|True|False|None/g
const PYTHON_WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null' }

/** Undefined unless every argument is a named literal. */
export function parsePythonCall(text: string): Call | undefined {
  const [, name, list] = /^(\w+)\((.*)\)$/s.exec(text.trim()) ?? []
  const json = list?.replace(PYTHON_TOKEN, (token, quoted?: string, key?: string) => {
    if (quoted === undefined) return key ? `"${key}":` : (PYTHON_WORDS[token] ?? token)
    return `"${quoted.replace(/\\.|"/g, (part) => (part === '"' ? '\\"' : part === "\\'" ? "'" : part))}"`
  })
  const values = tryParseJson(`{${json}}`)
  return isRecord(values) ? { name, values } : undefined
}

const credentialsIn = (calls: Call[]): { tool: string; name: string; value: string }[] =>
  calls.flatMap(({ name: tool, values }) =>
    Object.entries(values).flatMap(([name, value]) => (CREDENTIAL.test(name) ? { tool, name, value: `${value}` } : [])),
  )

/** BFCL records no results, so each is made up to the function's documented shape. A login returns the token used later. */
function resultOf({ name, values }: Call, responses: Responses, token: string | undefined, random: Random): string {
  const samples: Record<string, () => unknown> = {
    boolean: () => true,
    integer: () => random.below(100_000),
    float: () => random.below(100_000) / 100,
    array: () => [],
    dict: () => ({}),
  }
  const fields = Object.entries(responses.get(name) ?? {}).map(([field, { type }]) => {
    if (field === 'access_token') return [field, token ?? '']
    const madeUp = samples[type]?.() ?? (field.endsWith('id') ? String(random.below(10_000_000)) : 'OK')
    return [field, field in values && !CREDENTIAL.test(field) ? values[field] : madeUp]
  })
  return JSON.stringify(Object.fromEntries(fields))
}

function summaryOf(calls: Call[]): string {
  const last = calls.at(-1)
  if (!last) return 'There is nothing that I need to run for that.'
  const shown = Object.entries(last.values).filter(([name]) => !CREDENTIAL.test(name))
  const details = shown.slice(0, 3).map(([name, value]) => `${name} ${JSON.stringify(value).slice(0, 40)}`)
  return `That is done: I ran ${last.name}${details.length ? ` with ${details.join(', ')}` : ''}.`
}

function recordingOf(id: string, turns: BfclTurn[], responses: Responses): Recording {
  const random = new Random(id)
  const calls = turns.flatMap((turn) => turn.calls)
  const uses = [...groupBy(credentialsIn(calls), ({ value }) => value).values()]
  const token = uses.find(([{ name }]) => name === 'access_token')?.[0].value
  const settings = uses.map(([{ name, value }]) => `\n${name.toUpperCase()}=${value}`).join('')
  const messages: Message[] = [{ role: 'system', content: `You act for the user through your tools.${settings}` }]
  for (const turn of turns) {
    for (const content of turn.asked) messages.push({ role: 'user', content })
    for (const call of turn.calls) {
      const result = resultOf(call, responses, token, random)
      messages.push(...callAndResult(`call_${messages.length}`, call.name, call.values, result))
    }
    messages.push({ role: 'assistant', content: summaryOf(turn.calls) })
  }
  return {
    messages,
    tools: [...groupBy(calls, ({ name }) => name)].map(([name, [{ values }]]) => briefTool(name, Object.keys(values))),
    credentials: uses.map((each) => ({ value: each[0].value, tools: [...new Set(each.map(({ tool }) => tool))] })),
    values: uses.map(([{ value }]) => value),
  }
}

/** The multi-turn tasks with their ground-truth calls. One with no credential is left out if a call cannot be read. */
export async function readBfclRecordings(data: string): Promise<(Recording & { id: string })[]> {
  const folder = join(data, 'bfcl')
  const answers = await readLinesAs(answerSchema, folder, 'possible_answer', TASKS)
  const responses: Responses = new Map()
  for (const path of filesIn(join(folder, 'multi_turn_func_doc'), /\.json$/)) {
    for (const { name, response } of await readLinesAs(functionSchema, path))
      responses.set(name, response?.properties ?? {})
  }
  const recordings: (Recording & { id: string })[] = []
  for (const { id, question } of await readLinesAs(taskSchema, folder, TASKS)) {
    const truth = answers.find((answer) => answer.id === id)?.ground_truth
    if (truth?.length !== question.length)
      throw new TriplineError(
        'bad-input',
        `${join(folder, 'possible_answer', TASKS)}: no answer for each turn of ${id}`,
      )
    const turns = question.map((asked, i) => ({
      asked: asked.map(({ content }) => content),
      calls: truth[i].flatMap((text) => parsePythonCall(text) ?? []),
    }))
    const recording = recordingOf(id, turns, responses)
    if (turns.every(({ calls }, i) => calls.length === truth[i].length)) recordings.push({ ...recording, id })
    else if (recording.values.length)
      throw new TriplineError('bad-input', `${join(folder, 'possible_answer', TASKS)}: cannot read a call of ${id}`)
  }
  return recordings
}
