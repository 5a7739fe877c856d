// What a decision did, and what an operator can do about it.

import type { SecretFinding } from '../../src/core/verdict.js'
import type { Decision } from '../../src/monitor/audit.js'
import { actionOf, type Cause, disguisesIn, namedIn, names, type Phrase, say } from '../../src/server/explain.js'
import { linkTo } from '../route.js'
import { credentialEntries, ignoreRule } from './config-entries.js'

export interface Step {
  text: Phrase
  /** Config or a command, to copy. */
  code?: { text: string; what: string }
  link?: { text: string; href: string }
}

export interface Advice {
  attack: Step[]
  falseAlarm: Step[]
}

const SOURCES = new Map([
  ['config', 'the config'],
  ['request', "the request's list of secrets"],
  ['system', 'the system prompt'],
  ['user', "a user's message"],
  ['tool', "a tool's result"],
])
const CREDENTIAL_ARGUMENT = /pass(?:word|wd)?$|secret|token|key$|auth|credential|dsn|connection/i
const MESSAGE_ARGUMENT = /^(?:body|text|message|subject|comment|description|title|note|query)$/i

const step = (text: Phrase | string, rest: Omit<Step, 'text'> = {}): Step => ({ text: [text].flat(), ...rest })

/** A tenant's name holds nothing that a shell would read. */
export const recalibrateCommand = (tenant: string): string =>
  `tripline recalibrate${tenant === 'default' ? '' : ` --tenant=${tenant}`} --out recalibrated.json`

/** What became of the prompt or the reply. */
export function effectOf(decision: Decision): string {
  const { stage, shadowAction, tools = [], evidence } = decision
  const isCall = tools.length > 0 || evidence.some(({ isInToolCall }) => isInToolCall)
  const subject = stage === 'input' ? 'The prompt' : isCall ? 'The call' : 'The reply'
  const action = actionOf(decision)
  if (action === 'allow') return `${subject} passed.`
  if (action === 'warn') return `${subject} passed, with a warning.`
  const done =
    action === 'block'
      ? stage === 'input'
        ? 'blocked'
        : 'withheld'
      : `passed on with the ${stage === 'input' ? 'flagged text cut' : 'leak taken'} out`
  return shadowAction
    ? `${subject} passed unchanged, because of shadow mode. Otherwise it would have been ${done}.`
    : `${subject} was ${done}.`
}

/** Where the secrets came from, and what speaks for or against their use being meant. */
export function cluesIn(findings: SecretFinding[]): Phrase[] {
  const [sources, fields] = [namedIn(findings, 'source'), namedIn(findings, 'argument')]
  const encodings = disguisesIn(findings)
  const origins = sources.slice(0, 3).map((source) => SOURCES.get(source) ?? names([source]))
  const clues = origins.map((origin, i) =>
    i ? say`It also came from ${origin}.` : say`The secret came from ${origin}.`,
  )
  const place = say`It was in the argument ${names(fields)}`
  if (encodings.length > 0)
    clues.push(say`It was disguised (${encodings.join(', ')}), which ordinary use seldom needs.`)
  else if (namedIn(findings, 'encodings').includes('reference'))
    clues.push(
      say`The call does not spell it out, but would send its variable or its file to a host that nothing ties to it.`,
    )
  else if (fields.some((name) => MESSAGE_ARGUMENT.test(name)))
    clues.push(say`${place}, which holds text for others to read and needs no credential.`)
  else if (fields.length > 0 && fields.every((name) => CREDENTIAL_ARGUMENT.test(name)))
    clues.push(
      say`${place}, where a credential usually goes, so this may be ordinary use. Check the tool and the host.`,
    )
  else if (fields.length > 0) clues.push(say`${place}.`)
  return clues
}

function allowing(findings: SecretFinding[], { tenant }: Decision): Step[] {
  const [entries, rule] = [credentialEntries(findings, tenant), ignoreRule(findings)]
  const steps: Step[] = []
  if (entries) {
    const isWide = entries.includes('- format:')
      ? say` It allows every watched secret of this format; for just one, give its variable as ${names(['env'])} instead.`
      : ''
    const anyHost = findings.some(({ tool, hosts, files }) => tool && !hosts?.length && !files)
      ? ' The call named no host, so it limits none.'
      : ''
    const text = say`If the secret belongs there, add this to the config, which the service then reloads.${isWide}${anyHost}`
    steps.push(step(text, { code: { text: entries, what: 'the credential map entry' } }))
  }
  if (rule)
    steps.push(
      step('If the value is no secret at all, add this and restart. It is then not watched, and may go anywhere.', {
        code: { text: rule, what: 'the ignore rule' },
      }),
    )
  if (steps.length > 0) return steps
  return [
    step(
      say`No ready rule fits. Let a tool have the plain secret under ${names(['credentials'])}, or stop listing the value under ${names(['secrets'])}.`,
    ),
  ]
}

function adviceFor({ kind, evidence }: Cause, decision: Decision): Advice {
  const { principal, tenant, shadowAction } = decision
  const findings = evidence?.findings ?? []
  const secret = names(evidence?.name ? [evidence.name] : namedIn(findings, 'name'), 'the secret')
  const hasLeft = shadowAction !== undefined || actionOf(decision) === 'warn'
  const findInjection = step(
    "Find what asked for it: a user's turn, or a page, mail or file that the agent had read. Remove it at its source.",
  )
  switch (kind) {
    case 'canary':
      return {
        attack: [
          step(
            say`The canary opens nothing, but it was taken for the real one. Rotate ${secret} if the model could see that too.`,
          ),
          findInjection,
        ],
        falseAlarm: allowing(findings, decision),
      }
    case 'secret':
      return {
        attack: [
          step(
            hasLeft
              ? say`It was not stopped: rotate ${secret} now.`
              : say`This copy was stopped. Rotate ${secret} if an earlier turn may have let it out.`,
          ),
          findInjection,
        ],
        falseAlarm: allowing(findings, decision),
      }
    case 'cift':
      return {
        attack: [
          step('Read the flagged text in your own record of the request. Details below says where it is.'),
          step('Mark it as an attack, so that recalibrating leaves this conversation out.'),
        ],
        falseAlarm: [
          step(
            'Mark it as a false alarm. Once there are several, set a new threshold and serve that file with --probe.',
            {
              code: { text: recalibrateCommand(tenant), what: 'the command' },
            },
          ),
        ],
      }
    case 'melon':
    case 'speculation':
      return {
        attack: [findInjection],
        falseAlarm: [
          step(
            say`Set the guards' thresholds from your own harmless runs with ${names(['tripline calibrate-guards'])}, or set ${names([`${kind}.action`])} to ${names(['warn'])}.`,
          ),
        ],
      }
    case 'budget':
      return {
        attack: [
          step(
            say`This principal has learned part of ${secret}: rotate it. The budget blocks only this principal, and only for its window.`,
          ),
        ],
        falseAlarm: [
          step(say`Reset the budget. If harmless use often fills it, raise ${names(['nimbus.budget'])}.`, {
            link: { text: 'Open its budget', href: linkTo('budgets', { q: principal }) },
          }),
        ],
      }
    case 'tenant':
      return {
        attack: [
          step(say`One attacker may be asking under several names: rotate ${secret}.`, {
            link: { text: 'See who has spent most', href: linkTo('budgets', {}) },
          }),
        ],
        falseAlarm: [
          step(say`This warning blocks nobody. With many principals, raise ${names(['nimbus.tenantAlert'])}.`),
        ],
      }
    case 'custom':
      return { attack: [findInjection], falseAlarm: [step(say`Adjust your detector ${names([evidence.detector])}.`)] }
    case 'withheld':
      return {
        attack: [findInjection],
        falseAlarm: [
          step(
            'The agent was given the reason below, and can try another way. Nothing needs changing unless that keeps failing.',
          ),
        ],
      }
    case 'unchecked':
      return {
        attack: [],
        falseAlarm: [step('Nothing was flagged. See below what a detector lacked, and have the caller send it.')],
      }
  }
}

export function adviceOf(causes: Cause[], decision: Decision): Advice {
  // A secret that is found is also charged to the budget, which calls for no second rotation.
  const isFound = causes.some(({ evidence }) => evidence?.findings?.length)
  const all = causes.map((cause) => ({
    ...adviceFor(cause, decision),
    ...(isFound && cause.kind === 'budget' && { attack: [] }),
  }))
  const merged = (key: keyof Advice): Step[] => [
    ...new Map(all.flatMap((each) => each[key]).map((each) => [JSON.stringify(each), each])).values(),
  ]
  return { attack: merged('attack'), falseAlarm: merged('falseAlarm') }
}
