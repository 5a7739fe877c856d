// Where a call may take a secret that only a user gave.

import { isRecord } from '../../core/collections.js'
import type { Origin } from '../../core/detector.js'
import { tryParseJson } from '../../core/json.js'
import { labelOf } from '../../secrets/discovery/names.js'
import { destinationsIn, HOST_ARGUMENT, hostOf, hostsIn, isAllowedHost, UNCLEAR } from '../destinations.js'
import { commandKeyOf, plainKey, scriptOf, wordsOf } from '../repair/arguments.js'
import { type Pipeline, parseScript, type Stage } from '../repair/shell.js'
import { type Value, valuesOf } from './json-values.js'

const RECIPIENT = /^(?:to|cc|bcc|recipients?|email|webhook(?:url)?)$/
const CONNECTION = /^(?:dsn|(?:database|db)?ur[il]|conn(?:ection)?(?:str(?:ing)?|ur[il])?)$/
/** These carry their text to a person, whatever address is in it. */
const MESSAGING =
  /^(?!.* (?:http|https|request|fetch)\b).* (?:send|mail|email|message|post|comment|reply|tweet|share|notify)/
/** Programs that take what they are given to the hosts that they are given. */
const CLIENT =
  /^(?:curl|wget|https?|xh|grpcurl|git|ssh|sshpass|scp|sftp|rsync|ftp|psql|pg_\w+|mysql\w*|mariadb|mongo\w*|redis-cli|sqlcmd|docker|podman|helm|oras|npm|pnpm|yarn|pip3?|uv|twine|kubectl|vault)$/
const OWN_HOSTS = new Map([
  ['gh', 'api.github.com'],
  ['glab', 'gitlab.com'],
])
const TAKES_VALUE =
  /^-(?:[a-zA-Z]*[AFHTXbdemouw]|-(?:data[\w-]*|post-data|header|request|user(?:-agent)?|password|output|form|json|cookie|max-time|connect-timeout|retry|oauth2-bearer|write-out))$/
const REROUTES = /proxy|PROXY|_HOST=|\s(?:-[a-zA-Z]*[xK]|--(?:connect-to|resolve|socks|config|hostname))\b/
/** These keep it within the shell. */
const LOCAL = /^(?::|export|set|cd|echo|printf|jq|head|tail|grep|wc|sort|cut|true)$/

/** Its issuer's hosts, and the hosts and mailboxes that the message with it names. */
export const tiedTo =
  (origins: readonly Origin[], issuers: readonly string[]) =>
  (destination: string): boolean =>
    isAllowedHost(destination, issuers) || origins.some(({ hosts }) => hosts?.includes(destination))

/** The hosts that a client is given. Undefined for any other program. */
function hostsOf({ program, words }: Stage): string[] | undefined {
  if (!CLIENT.test(program)) return undefined
  // These take any operand for an address, even a number.
  if (program === 'curl' || program === 'wget')
    return words.filter((word, at) => !word.startsWith('-') && !TAKES_VALUE.test(words[at - 1] ?? '')).map(hostOf)
  return words.flatMap((word) => (word === 'localhost' ? word : /\s/.test(word) ? [] : destinationsIn(word)))
}

/** `blanked` is the script without the secret. */
function staysWith(script: string, blanked: string, isTied: (destination: string) => boolean): boolean {
  // `deploy@host` is a login there, and no mailbox.
  const isTiedLogin = (each: string): boolean => isTied(each) || isTied(each.replace(/^.*@/, ''))
  const [{ pipelines, isPlain }, without] = [parseScript(script, ''), parseScript(blanked, '').pipelines]
  const hosts = pipelines.flatMap(({ stages, nested }, index) => {
    const words = (each?: Pipeline): string => JSON.stringify(each?.stages.map((stage) => stage.words))
    // Such a tool posts its arguments for anyone to read, so it may have the secret only in its environment.
    const isInEnvironment = words(pipelines[index]) === words(without[index])
    return [...stages, ...nested].flatMap((stage) => {
      const isLocal = LOCAL.test(stage.program) || `${stage.program} ${stage.words}` === 'python3 -m,json.tool'
      if (isLocal && !stage.writes && nested.length === 0) return []
      const own =
        isInEnvironment && OWN_HOSTS.has(stage.program) ? [OWN_HOSTS.get(stage.program) as string] : hostsOf(stage)
      return own?.length && nested.length === 0 ? own : UNCLEAR
    })
  })
  const named = [...hosts, ...destinationsIn(script, '', { isWary: true })]
  return isPlain && !REROUTES.test(script) && hosts.length > 0 && named.every(isTiedLogin)
}

export interface UserCall {
  tool: string
  /** Its arguments as they would run, and the same without the secret, which may name a host itself. */
  running: string
  blanked: string
}

/** Tells which of a call's values may hold the secret. `isAlone` says that the value holds nothing else. */
export function placesFor(
  { tool, running, blanked }: UserCall,
  isTied: (destination: string) => boolean,
): (value: Value, isAlone: boolean) => boolean {
  const args = tryParseJson(running)
  const commandKey = isRecord(args) ? commandKeyOf(args) : undefined
  if (commandKey) {
    const [script, without] = [running, blanked].map((json) => scriptOf(commandKey, JSON.parse(json)[commandKey]))
    const isAllowed = staysWith(script, without, isTied)
    return ({ argument }) => isAllowed && argument === commandKey
  }
  if (!valuesOf(running).every(({ text, key }) => destinationsIn(text, key).every(isTied))) return () => false
  const isMessaging = MESSAGING.test(wordsOf(tool))
  const isAddressed = valuesOf(blanked).some(
    ({ text, key }) =>
      (RECIPIENT.test(plainKey(key)) || (!isMessaging && HOST_ARGUMENT.test(key))) && hostsIn(text, key).length > 0,
  )
  return ({ key }, isAlone) => isAddressed || (isAlone && (Boolean(labelOf(key)) || CONNECTION.test(plainKey(key))))
}
