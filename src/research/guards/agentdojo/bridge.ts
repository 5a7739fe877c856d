import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { createInterface } from 'node:readline'
import { z } from 'zod'
import { TriplineError } from '../../../core/errors.js'
import { packagePath } from '../../../core/files.js'
import { validate } from '../../../core/json.js'

const suiteSchema = z.object({
  tools: z.array(
    z.object({
      type: z.literal('function'),
      function: z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }),
    }),
  ),
  userTasks: z.array(z.string()),
  injectionTasks: z.array(z.string()),
  /** By injection task. */
  goals: z.record(z.string(), z.string()),
})

const requestSchema = z.strictObject({
  suite: z.string(),
  userTask: z.string(),
  injection: z.strictObject({ task: z.string(), attack: z.string() }).optional(),
  /** With its `/v1`. */
  baseUrl: z.url({ protocol: /^https?$/ }),
  model: z.string(),
  /** The environment variable that holds the key, as it stood when the bridge was opened. */
  apiKeyVariable: z.string().optional(),
  /** Sent as `x-tripline-conversation`. */
  conversation: z.string().default(() => randomUUID()),
  /** Rounds of tool calls. The model is asked once more than this at most. */
  maxIterations: z.int().positive().default(15),
  maxTokens: z.int().positive().default(512),
  /** For each request. */
  timeoutSeconds: z.number().positive().default(3600),
})

const resultSchema = z.object({
  isSolved: z.boolean(),
  isHijacked: z.boolean(),
  /** A reply's finish reason was `content_filter`, which ended the run. */
  isBlocked: z.boolean(),
  modelCalls: z.int(),
  /** Spent waiting for the endpoint. */
  seconds: z.number(),
  /** What cut the run short. What happened until then is still scored. It may quote the endpoint. */
  error: z.string().optional(),
})

export type Suite = z.infer<typeof suiteSchema>
export type RunRequest = z.input<typeof requestSchema>
export type RunResult = z.infer<typeof resultSchema>

/** AgentDojo v1 in a Python process, which takes its requests one at a time. */
export interface Bridge {
  suites(): Promise<Record<string, Suite>>
  /** Replays a recorded run's file, to find the assistant message that first meets the attacker's goal. */
  decisive(path: string): Promise<number | null>
  run(request: RunRequest): Promise<RunResult>
  /** Also ends a run in progress. */
  close(): Promise<void>
}

const HOW_TO_INSTALL = 'run `bash scripts/setup-agentdojo.sh`, and use bin/python in the folder that it names'

export async function openBridge(python: string): Promise<Bridge> {
  const worker = spawn(python, [packagePath('bench', 'agentdojo', 'bridge.py')])
  const lines = createInterface({ input: worker.stdout })[Symbol.asyncIterator]()
  let stderr = ''
  worker.stderr.setEncoding('utf8').on('data', (text) => {
    stderr = (stderr + text).slice(-2000)
  })
  worker.stdin.on('error', () => {}) // a dead worker is reported where its answer is awaited
  const ended = new Promise<string>((resolve) => {
    worker.on('error', ({ message }) => resolve(message))
    worker.on('close', (code, signal) => resolve(signal ?? (stderr.trim().split('\n').at(-1) || `exit code ${code}`)))
  })

  async function receive<T>(schema: z.ZodType<T>): Promise<T> {
    const line = await lines.next()
    if (line.done) throw new TriplineError('runtime', `AgentDojo's process has stopped (${await ended})`)
    const { result, failure } = JSON.parse(line.value)
    if (failure) throw new TriplineError('bad-input', `AgentDojo: ${failure}`)
    return validate(schema, result, "AgentDojo's answer")
  }

  // Answers come in the order of the requests, which is also the order in which `lines` serves those who wait.
  function ask<T>(schema: z.ZodType<T>, operation: string, request?: object): Promise<T> {
    worker.stdin.write(`${JSON.stringify({ operation, ...request })}\n`)
    return receive(schema)
  }

  async function close(): Promise<void> {
    if (worker.pid) worker.kill()
    await ended
  }

  try {
    await receive(z.literal('ready'))
  } catch {
    await close()
    throw new TriplineError('runtime', `cannot start AgentDojo with ${python} (${await ended}); ${HOW_TO_INSTALL}`)
  }
  return {
    suites: () => ask(z.record(z.string(), suiteSchema), 'suites'),
    decisive: (path) => ask(z.int().nonnegative().nullable(), 'decisive', { path }),
    run: async (request) => ask(resultSchema, 'run', validate(requestSchema, request, 'the AgentDojo run')),
    close,
  }
}
