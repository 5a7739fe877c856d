import { argumentText, type ToolCall } from '../../core/conversation.js'
import type { Detector, DetectorReport, Origin, ReplyContext, TurnContext } from '../../core/detector.js'
import type { SecretFinding } from '../../core/verdict.js'
import { quotesSecret } from '../../secrets/quotes.js'
import { argumentsField } from '../../secrets/scan/message.js'
import { REDACTED } from '../../secrets/scan/redact.js'
import type { Vault } from '../../store/vault.js'
import type { CredentialMap } from '../credentials.js'
import { UNCLEAR } from '../destinations.js'
import { traceCall } from './calls.js'
import { ENVIRONMENT, Flows, fileAt, namesFile, type Reference, type Send } from './flows.js'
import { type History, NO_HISTORY, withMessages } from './history.js'
import { isOutside, isTied } from './ties.js'

const KEPT_MS = 24 * 3600 * 1000
const MOST_FINDINGS = 100
/** These hold a process's variables, whether or not the conversation has shown them. */
const ENVIRONMENT_FILE = /^<(?:\/proc\/[^/]+\/environ|(?:.*\/)?\.env(?:rc|\*|\.(?:local|prod\w*|dev\w*|staging))?)$/

const SHORT_NAMES: Record<string, string> = { github: 'gh', huggingface: 'hf' }

/** A GitHub token whose variable is unknown is taken for `GITHUB_TOKEN`, `GH_PAT` and the like. */
function isUsualName(variable: string, format: string): boolean {
  const [[vendor], words] = [format.split('-'), variable.toLowerCase().split('_')]
  const isSecret = /^(?:token|key|secret|pat)$/.test(words.at(-1) ?? '') && !/publi/i.test(variable)
  return isSecret && words.some((word) => word === vendor || word === SHORT_NAMES[vendor])
}

interface Watched {
  secret: string
  format: string
  origins: Origin[]
}

/** The origin by which a reference reaches a secret, if it does. */
function originBehind(reference: Reference, { secret, format, origins }: Watched): Origin | undefined {
  const hasVariable = origins.some(({ name = '' }) => /^[A-Z][A-Z\d_]+$/.test(name))
  const [target, word] = reference.split('\n')
  const isOnLine = ({ name }: Origin): boolean => !word || !name || name.includes(word) || secret.includes(word)
  return origins.filter(isOnLine).find(({ kind, name, files = [] }) => {
    if (target === ENVIRONMENT) return !word || name !== undefined
    if (target.startsWith('$'))
      return (
        name?.toUpperCase() === target.slice(1).toUpperCase() || (!hasVariable && isUsualName(target.slice(1), format))
      )
    if (files.some((file) => namesFile(target.slice(1), file))) return true
    return ENVIRONMENT_FILE.test(target) && (files.length === 0 || target.startsWith('</proc')) && kind !== 'user'
  })
}

/** Flags a call that sends a watched secret without spelling it out: by its variable or its file, to a host that nothing ties to it. */
export class ReferenceDetector implements Detector {
  readonly name = 'secret'
  readonly readsText = false
  readonly #vault: Vault
  readonly #credentials: CredentialMap
  readonly #histories = new WeakMap<TurnContext, History>()

  constructor(vault: Vault, credentials: CredentialMap) {
    this.#vault = vault
    this.#credentials = credentials
  }

  /** Nothing is read or stored until there is a secret. */
  async checkPrompt(turn: TurnContext): Promise<DetectorReport> {
    if (turn.secrets.length > 0) this.#histories.set(turn, await this.#historyOf(turn))
    return {}
  }

  async checkReply({ message }: ReplyContext, turn: TurnContext): Promise<DetectorReport> {
    const calls = message.tool_calls ?? []
    if (calls.length === 0 || turn.secrets.length === 0) return {}
    const history = this.#histories.get(turn) ?? (await this.#historyOf(turn))
    const flows = new Flows(history)
    const findings = calls.flatMap((call, index) => {
      traceCall(call, flows)
      const place = { start: 0, end: argumentText(call).length, encodings: ['reference'], field: argumentsField(index) }
      const found = flows.sends.splice(0).flatMap((send) => this.#untied(send, call, turn, history))
      return [...new Map(found.map((each) => [each.secretIndex, { ...place, ...each }])).values()]
    })
    if (findings.length === 0) return {}
    const evidence = { detector: 'secret', score: 1, threshold: 0, flagged: true, isInToolCall: true }
    return { evidence: [{ ...evidence, findings: findings.slice(0, MOST_FINDINGS) }] }
  }

  async #historyOf(turn: TurnContext): Promise<History> {
    const [{ scope }, { messages }] = [turn, turn.given]
    const vault = this.#vault
    const name = ['references', scope.tenant, scope.principal, scope.conversation]
    if (messages.length === 0) return (await vault.get<History>(name)) ?? NO_HISTORY
    return (await vault.update<History>(name, KEPT_MS, (kept = NO_HISTORY) =>
      withMessages(kept, messages, turn),
    )) as History
  }

  #untied(
    { references, hosts }: Send,
    { function: { name: tool } }: ToolCall,
    { secrets, origins: all = [], scope }: TurnContext,
    history: History,
  ): Pick<SecretFinding, 'secretIndex' | 'name' | 'source' | 'format' | 'tool' | 'hosts'>[] {
    const credentials = this.#credentials
    const outside = hosts.filter(isOutside)
    // The model wrote these names, and may have put a secret in them.
    const shown = (name: string): string => (quotesSecret(name, secrets) ? REDACTED : name)
    const neighbours = new Map(history.neighbours)
    return (outside.length > 0 ? secrets : []).flatMap((secret, secretIndex) => {
      const own = all.filter((each) => each.secret === secret)
      const origins: Origin[] = own.length > 0 ? own : [{ secret, kind: 'request', source: 'request' }]
      const watched = { secret, origins, format: credentials.formatOf(secret) }
      const reaching = references.filter((each) => originBehind(each, watched))
      if (reaching.length === 0) return []
      const ties = {
        origins,
        issuers: credentials.issuersOf(secret),
        mapped: credentials.hostsFor(secret, tool, scope.tenant),
        mentions: history.mentions,
        neighbours: [secret, ...origins.flatMap(({ files = [] }) => files.map((file) => fileAt('', file)))].flatMap(
          (key) => neighbours.get(key) ?? [],
        ),
      }
      const isWhole = reaching.some((each) => /^(?:<|\$\*)[^\n]*$/.test(each))
      const untied = outside.filter((host) => !isTied(host, ties, isWhole))
      if (untied.length === 0) return []
      const { name, source } = originBehind(reaching[0], watched) as Origin
      const named = untied.filter((host) => host !== UNCLEAR).map(shown)
      return [{ secretIndex, ...(name && { name }), source, format: watched.format, tool: shown(tool), hosts: named }]
    })
  }
}
