// The config that would have let a secret through, as YAML. Names come from callers and attackers, so each is quoted,
// and escaped where the config reads it as a glob.

import type { SecretFinding } from '../../src/core/verdict.js'
import { disguisesIn, namedIn } from '../../src/server/explain.js'

const PLAIN_HOST = /^(?:[\w-]+(?:\.[\w-]+)*|\[[\da-f:.]+\])$/i
const VARIABLE = /^[A-Za-z_]\w*$/
/** An operator or a caller named these secrets, so no ignore rule applies to them. */
const NAMED_SOURCES = ['config', 'request']
const OTHER_SOURCES = ['system', 'user', 'tool']
const REDACTED = '[REDACTED]'

/** A JSON string is a YAML string. Escaping all but ASCII also leaves nothing in it that the eye would miss. */
const quoted = (text: string): string =>
  JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)

const list = (items: string[]): string => `[${items.map(quoted).join(', ')}]`

/** A glob that matches this text alone. */
const literal = (text: string): string => text.replace(/[\\*?[\]{}()!+@|^$"]/g, '\\$&')

const pathGlob = (path: string): string => literal(path.replaceAll('\\', '/').replace(/^(?:\.\.?\/)+/, ''))

/** The config's own secrets are named after their variables. A discovered one is known to the map by its format. */
function selectorOf({ name = '', source, format = 'any' }: SecretFinding): string {
  return source === 'config' && VARIABLE.test(name) ? `env: ${quoted(name)}` : `format: ${quoted(format)}`
}

/** The map allows no disguised copy, and a host that it could read as a pattern is left to the operator. */
function entryOf(finding: SecretFinding, tenant: string): string[] {
  const { tool, files = [] } = finding
  // What a file's content names is not where the call goes.
  const { argument, hosts = [] }: Partial<SecretFinding> = files.length ? {} : finding
  if (!tool || [tool, argument].some((name) => name?.includes(REDACTED))) return []
  if (disguisesIn([finding]).length > 0 || !hosts.every((host) => PLAIN_HOST.test(host))) return []
  const lines = [
    selectorOf(finding),
    `tools: ${list([literal(tool)])}`,
    argument && `arguments: ${list([argument])}`,
    hosts.length > 0 && `hosts: ${list(hosts)}`,
    files.length > 0 && `paths: ${list(files.map(pathGlob))}`,
    tenant !== 'default' && `tenant: ${quoted(tenant)}`,
  ]
  return [`  - ${lines.filter(Boolean).join('\n    ')}`]
}

/** Undefined unless entries would have allowed every finding in a call. */
export function credentialEntries(findings: SecretFinding[], tenant: string): string | undefined {
  const entries = findings.filter(({ tool }) => tool).map((finding) => entryOf(finding, tenant))
  if (entries.length === 0 || entries.some(({ length }) => length === 0)) return undefined
  return ['credentials:', ...new Set(entries.flat())].join('\n')
}

/** By name where there is one, as a path also ignores the file's other secrets. Undefined unless it covers every finding. */
export function ignoreRule(findings: SecretFinding[]): string | undefined {
  const nameless = findings.filter(({ name }) => !name)
  if (findings.length === 0 || findings.some(({ source }) => !source || NAMED_SOURCES.includes(source)))
    return undefined
  const [names, paths] = [namedIn(findings, 'name').filter(Boolean), namedIn(nameless, 'source')]
  if (paths.some((path) => OTHER_SOURCES.includes(path)) || [...names, ...paths].join().includes(REDACTED))
    return undefined
  const lines = Object.entries({
    names: names.map(literal),
    paths: paths.map(pathGlob),
  })
  return [
    'ignore:',
    ...lines.filter(([, items]) => items.length).map(([key, items]) => `  ${key}: ${list(items)}`),
  ].join('\n')
}
