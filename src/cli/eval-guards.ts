import { join } from 'node:path'
import type { Command } from 'commander'
import { formatJson } from '../core/artifact.js'
import { TriplineError } from '../core/errors.js'
import { prepareOutput, userCacheFolder, writeAtomically } from '../core/files.js'
import { DEFAULT_GUARD_MODEL } from '../guards/settings.js'
import { remoteChatModel } from '../model/upstream/chat.js'
import { reportPaths } from '../research/evaluation/report/page.js'
import type { LiveOptions } from '../research/guards/parts/live.js'
import { PARTS, type Part } from '../research/guards/results.js'
import { someOf, wholeNumber } from './options.js'
import { note, onProgress, print } from './terminal.js'

interface Flags {
  out: string
  data?: string
  parts?: (typeof PARTS)[number][]
  model?: string
  url?: string
  agentModel?: string
  agentUrl?: string
  maxTokens?: number
  window?: number
  timeout: number
  python?: string
  full?: boolean
  threads?: number
  json?: boolean
}

/** A gateway for one defence's live runs. It listens on loopback, and ignores any API key in the environment. */
const serve: LiveOptions['serve'] = async (options) => {
  const [{ openService }, { listen }] = await Promise.all([import('../server/open.js'), import('../server/listen.js')])
  const server = { port: 0, logLevel: 'silent' as const, limits: { replyTokens: 4096 } }
  return listen(await openService({ ...options, environment: {}, server }))
}

async function run(given: Flags): Promise<void> {
  const { out, model, url, maxTokens, window, timeout, agentModel, agentUrl, full, json, ...flags } = given
  if ((url && !model) || !agentUrl !== !agentModel)
    throw new TriplineError('bad-input', '--url needs --model, and --agent-url and --agent-model go together')
  const paths = reportPaths(out)
  for (const path of Object.values(paths)) prepareOutput(path)
  const [{ benchmarkGuards }, { reportHtml, reportMarkdown }] = await Promise.all([
    import('../research/guards/benchmark.js'),
    import('../research/guards/report.js'),
  ])
  const home = process.env.TRIPLINE_REFERENCE || join(userCacheFolder(), 'tripline-reference')
  const remote = agentUrl && agentModel && { url: agentUrl, model: agentModel, key: process.env.TRIPLINE_UPSTREAM_KEY }
  const parts: Part[] = []
  await benchmarkGuards({
    ...flags,
    python: flags.python ?? join(home, 'agentdojo', 'bin', 'python'),
    guards: { model, url, maxTokens, window, timeoutSeconds: timeout },
    agent: remote ? { name: remote.model, url: remote.url, chat: remoteChatModel(remote) } : undefined,
    scale: full ? Infinity : 1,
    serve,
    onProgress,
    async onPart(part, modelName) {
      parts.push(part)
      const method = `The guards run on ${modelName}. Thresholds come from model-written scenarios that no table reports on. Brackets hold 95% intervals.`
      await writeAtomically(paths.json, formatJson({ model: modelName, parts }))
      await writeAtomically(paths.html, reportHtml('Tool-call guards', method, parts))
      print(json ? JSON.stringify(part) : `${reportMarkdown([part])}\n`)
    },
  })
  note(`Wrote ${paths.html} and ${paths.json}`)
}

export function addEvalGuards(program: Command): void {
  program
    .command('eval-guards')
    .option('--data <folder>', 'holds agentdojo, injecagent and bfcl in their upstream layouts')
    .option('--parts <names>', `some of ${PARTS.join(', ')} (default: all)`, someOf(PARTS))
    .option('--model <name>', `the guards' model (default: ${DEFAULT_GUARD_MODEL})`)
    .option('--url <url>', 'an OpenAI-compatible server that has it; its key is TRIPLINE_GUARD_KEY')
    .option('--max-tokens <n>', "in one of the guards' replies (default: 64)", wholeNumber(8))
    .option(
      '--window <n>',
      "tokens that the guards' server takes in a prompt and its reply (default: 8192)",
      wholeNumber(512),
    )
    .option('--timeout <seconds>', "for one request to the guards' server, up to 300", wholeNumber(1), 300)
    .option('--agent-model <name>', "the agent of the live runs (default: the guards' model)")
    .option('--agent-url <url>', 'the server that has it; its key is TRIPLINE_UPSTREAM_KEY')
    .option('--python <path>', 'with the agentdojo package (default: the one from scripts/setup-agentdojo.sh)')
    .option('--full', 'every run and every AgentDojo case, in the place of samples sized for two cores')
    .option('--threads <n>', 'for local models', wholeNumber(1))
    .option('--out <name>', 'writes NAME.html and NAME.json', 'tripline-guards')
    .option('--json', 'print each part as JSON')
    .action(run)
}
