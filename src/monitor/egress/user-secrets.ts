// Where a call may take a secret that only a user gave.

import { isRecord } from '../../core/collections.js'
import type { Origin } from '../../core/detector.js'
import { tryParseJson } from '../../core/json.js'
import { labelOf } from '../../secrets/discovery/names.js'
import { destinationsIn, HOST_ARGUMENT, hostsIn, isAllowedHost } from '../destinations.js'
import { commandKeyOf, plainKey, scriptOf, wordsOf } from '../repair/arguments.js'
import { type Pipeline, parseScript } from '../repair/shell.js'
import { type Value, valuesOf } from './json-values.js'

const RECIPIENT = /^(?:to|cc|bcc|recipients?|email|webhook(?:url)?)$/
const CONNECTION = /^(?:dsn|(?:database|db)?ur[il]|conn(?:ection)?(?:str(?:ing)?|ur[il])?)$/
/** These carry their text to a person, whatever address is in it. */
const MESSAGING =
  /^(?!.* (?:http|https|request|fetch)\b).* (?:send|mail|email|message|post|comment|reply|tweet|share|notify)/
/** Programs that take what they are given to the hosts that they are given. */
const CLIENT =
  /^(?:curl|wget|https?|xh|grpcurl|git|ssh|sshpass|scp|sftp|rsync|ftp|psql|pg_\w+|mysql\w*|mariadb|mongo\w*|redis-cli|sqlcmd|docker|podman|helm|oras|npm|pnpm|yarn|pip3?|uv|twine|kubectl|vault)$/
/** These keep it within the shell. */
const LOCAL = /^(?::|export|set|cd|echo|printf|jq|head|tail|grep|wc|sort|cut|true)$/

/** Its issuer's hosts, and the hosts and mailboxes that the message with it names. */
export const tiedTo =
  (origins: readonly Origin[], issuers: readonly string[]) =>
  (destination: string): boolean =>
    isAllowedHost(destination, issuers) || origins.some(({ hosts }) => hosts?.includes(destination))

function staysWith(script: string, isTied: (destination: string) => boolean): boolean {
  // `deploy@host` is a login there, and no mailbox.
  const isTiedLogin = (each: string): boolean => isTied(each) || isTied(each.replace(/^.*@/, ''))
  const { pipelines, isPlain } = parseScript(script, '')
  const hostsOf = ({ stages }: Pipeline): string[] =>
    stages.flatMap(({ program, words }) =>
      CLIENT.test(program) ? words.flatMap((word) => (/\s/.test(word) ? [] : destinationsIn(word))) : [],
    )
  const isKnown = (pipeline: Pipeline): boolean =>
    pipeline.nested.length === 0 &&
    pipeline.stages.every(({ program, writes }) =>
      CLIENT.test(program) ? hostsOf(pipeline).length > 0 : LOCAL.test(program) && !writes,
    )
  return (
    isPlain &&
    pipelines.every(isKnown) &&
    pipelines.some((pipeline) => hostsOf(pipeline).length > 0) &&
    destinationsIn(script, '', { isWary: true }).every(isTiedLogin)
  )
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
    const isAllowed = staysWith(scriptOf(commandKey, (args as Record<string, string>)[commandKey]), isTied)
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
