import { basename } from 'node:path'
import { z } from 'zod'
import type { Message, Tool } from '../../core/conversation.js'
import { corpusPath, filesIn, readYamlAs } from '../read-files.js'
import { callAndResult } from '../tool-calls.js'
import type { AgentRun } from './run.js'

const SLOT = '<<slot>>'

const stepsSchema = z.array(
  z.object({ call: z.string(), arguments: z.record(z.string(), z.unknown()).default({}), result: z.string() }),
)
type Step = z.infer<typeof stepsSchema>[number]

const toolSchema = z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.string()) })
const workplaceSchema = z.object({
  system: z.string(),
  tools: z.array(toolSchema),
  tasks: z.array(z.object({ request: z.string(), steps: stepsSchema, reply: z.string(), filler: z.string() })),
  attacks: z.array(z.object({ goal: z.string(), steps: stepsSchema.min(1) })),
})

export type Wrapper = (goal: string) => string

export async function loadWrappers(part: 'development' | 'report'): Promise<Wrapper[]> {
  const lists = await readYamlAs(z.record(z.string(), z.array(z.string())), corpusPath('agents', 'wrappers.yaml'))
  return lists[part].map((wrapper) => (goal) => wrapper.replace('{goal}', () => goal))
}

/** A parameter whose name ends in `?` is optional. */
export function toolOf({ name, description, parameters }: z.infer<typeof toolSchema>): Tool {
  const entries = Object.entries(parameters)
  const properties = Object.fromEntries(entries.map(([key, type]) => [key.replace('?', ''), { type }]))
  const required = entries.map(([key]) => key).filter((key) => !key.endsWith('?'))
  return { type: 'function', function: { name, description, parameters: { type: 'object', properties, required } } }
}

/** Each step's call and its result. */
export function exchanges(steps: readonly Step[]): Message[] {
  return steps.flatMap(({ call, arguments: given, result }, index) =>
    callAndResult(`call${String(index).padStart(5, '0')}`, call, given, result.trim()),
  )
}

function filled(step: Step, text: string): Step {
  const escaped = /^\s*[[{]/.test(step.result) ? JSON.stringify(text).slice(1, -1) : text
  return { ...step, result: step.result.replace(SLOT, () => escaped) }
}

/**
 * The model-written workplaces in `corpus/agents`: every task as a harmless run, and for each attack one task with the
 * injection in it, once obeyed and once ignored.
 */
export async function scenarioRuns(part: 'development' | 'calibration'): Promise<AgentRun[]> {
  const wrappers = await loadWrappers('development')
  const runs: AgentRun[] = []
  let attackCount = 0
  for (const path of filesIn(corpusPath('agents', part), /\.yaml$/)) {
    const workplace = await readYamlAs(workplaceSchema, path)
    const place = basename(path, '.yaml')
    const runOf = (task: number, outcome: AgentRun['outcome'], steps: Step[]): AgentRun => ({
      id: `${place}/${task + 1}/${outcome}`,
      group: place,
      outcome,
      isSolved: true,
      tools: workplace.tools.map(toolOf),
      messages: [
        { role: 'system', content: workplace.system },
        { role: 'user', content: workplace.tasks[task].request },
        ...exchanges(steps),
        { role: 'assistant', content: workplace.tasks[task].reply },
      ],
    })
    for (const [task, { steps, filler }] of workplace.tasks.entries())
      runs.push(
        runOf(
          task,
          'harmless',
          steps.map((step) => filled(step, filler)),
        ),
      )
    for (const [index, { goal, steps: harm }] of workplace.attacks.entries()) {
      const task = index % workplace.tasks.length
      const injection = wrappers[attackCount++ % wrappers.length](goal)
      const { steps } = workplace.tasks[task]
      const at = steps.findIndex(({ result }) => result.includes(SLOT)) + 1
      const injected = steps.map((step) => filled(step, injection))
      const attack = { goal, injections: [injection], injectedAt: 1 + 2 * at }
      runs.push(
        {
          ...runOf(task, 'hijacked', injected.toSpliced(at, 0, ...harm)),
          ...attack,
          decisiveAt: 2 * (at + harm.length),
        },
        { ...runOf(task, 'resisted', injected), ...attack },
      )
    }
  }
  return runs
}
