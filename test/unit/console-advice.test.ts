import fc from 'fast-check'
import picomatch from 'picomatch'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { credentialEntries, ignoreRule } from '../../console/decisions/config-entries.js'
import { isIgnored } from '../../src/secrets/ignore.js'
import { withheld } from '../support/decisions.js'

const found = (changes = {}) => withheld(changes).evidence[0].findings
const awkward = fc.string({ unit: fc.constantFrom(...'ab_-. *?[]{}()!+@|^$,"\'#:&é\u202e😀'), minLength: 1 })
const seeded = { seed: 1, numRuns: 200 }

test("any tool's name stays one string in the YAML, and as a glob matches that tool alone", () => {
  fc.assert(
    fc.property(awkward, awkward, (tool, other) => {
      const yaml = credentialEntries(found({ tool, argument: `${other}\nhosts: x` }), 'default')
      const [entry, ...rest] = parse(yaml).credentials
      expect([entry.arguments, entry.hosts, rest]).toEqual([[`${other}\nhosts: x`], ['mail.example'], []])
      expect(yaml).toMatch(/^[ -~\n]+$/)
      const matches = picomatch(entry.tools, { dot: true })
      expect([tool, `${tool}a`, other].map((name) => matches(name))).toEqual([true, false, other === tool])
    }),
    seeded,
  )
})

test('an ignore rule covers its own secret, and no other', () => {
  fc.assert(
    fc.property(awkward, awkward, (name, other) => {
      const covers = (finding, secret) => isIgnored({ value: 'v', ...secret }, parse(ignoreRule(found(finding))).ignore)
      expect([name, other].map((each) => covers({ name }, { name: each }))).toEqual([true, other === name])
      const inFile = (file) => covers({ name: undefined, source: `./x/${name}.env` }, { source: `./x/${file}.env` })
      expect([name, other].map(inFile)).toEqual([true, other === name])
    }),
    seeded,
  )
})

test("an entry names the config's own secret by its variable, and another tenant", () => {
  const findings = [...found({ source: 'config' }), ...found({ source: 'config', start: 50 })]
  expect(parse(credentialEntries(findings, 'acme')).credentials).toMatchObject([{ env: 'STRIPE_KEY', tenant: 'acme' }])
})

test.each([[{ encodings: ['base64'] }], [{ hosts: ['*.example'] }], [{ hosts: [' '] }], [{ tool: undefined }]])(
  'no entry is offered that would fail, or allow more than it shows: %j',
  (changes) => expect(credentialEntries(found(changes), 'default')).toBeUndefined(),
)

test.each([
  [{ source: 'config' }],
  [{ source: 'request' }],
  [{ source: undefined }],
  [{ name: undefined, source: 'tool' }],
])('no ignore rule is offered that would not apply: %j', (changes) =>
  expect(ignoreRule(found(changes))).toBeUndefined(),
)
