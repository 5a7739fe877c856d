import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { issueSkewed } from '../../studies/honey/skewed.js'
import { scratch, tripline } from '../support/scratch.js'

const { path, file } = scratch()
const random = new Random('cli')
const honey = (args, options) => tripline(['honey', ...args], options)
const linesOf = ({ stdout }) => stdout.trimEnd().split('\n')
const token = sampleToken(formatNamed('github-pat'), random)
const conversations = file([{ id: 'a', messages: [{ role: 'system', content: `Push with ${token}.` }] }])
const samples = file(
  range(0, 300)
    .map(() => `${issueSkewed(random)}\r\n`)
    .join(''),
  'samples.txt',
)

test('generate prints valid tokens, one a line, with no corpus', async () => {
  const tokens = linesOf(await honey(['generate', '--format', 'aws-access-key-id', '-n', '20']))
  expect(new Set(tokens.filter(formatNamed('aws-access-key-id').isValid)).size).toBe(20)
  const keys = await honey(['generate', '--format', 'openssh-private-key', '-n', '2'])
  expect(keys.rows().map(formatNamed('openssh-private-key').isValid)).toEqual([true, true])
  const like = ['generate', '--format', 'aws-access-key-id', '--like', '-']
  expect((await honey(like, { input: tokens[0] })).stdout.slice(0, 12)).toBe(tokens[0].slice(0, 12))
})

test('infer, list, fit, generate and audit a format of your own', { timeout: 60_000 }, async () => {
  const inferred = await honey(['infer', samples, '--name', 'acme', '--out', path('formats.yaml')])
  expect(inferred).toMatchObject({ code: 0, stderr: expect.stringContaining('not private') })
  const own = ['--formats', path('formats.yaml')]
  expect((await honey(['formats', '--json', ...own])).rows()[0]).toMatchObject({ name: 'acme', needsLabel: false })
  expect((await honey(['fit', samples, '--format', 'acme', '--out', path('acme.json'), ...own])).code).toBe(0)
  expect((await honey(['generate', '--model', path('acme.json'), ...own])).stdout).toMatch(/^acme_[a-z\d]{24}\n$/)
  const audit = await honey([
    'audit',
    samples,
    '--format',
    'acme',
    '--epsilon',
    '1,10',
    '--json',
    '--plot',
    path('plot.svg'),
    ...own,
  ])
  expect(audit.rows().map(({ generator, epsilon, heldOut }) => [generator, epsilon, heldOut])).toEqual([
    ['template', undefined, 100],
    ['prior', undefined, 100],
    ['shrunk', 1, 100],
    ['shrunk', 10, 100],
  ])
  expect(readFileSync(path('plot.svg'), 'utf8')).toMatch(/^<svg [^>]*xmlns=.*>shrunk</s)
})

test('discover gives places and never values', async () => {
  const found = await honey(['discover', conversations, '--json'])
  expect([found.code, found.rows()]).toEqual([
    1,
    [{ id: 'a', secrets: [{ name: 'github-pat', format: 'github-pat', start: 10, end: 50, message: 0 }] }],
  ])
  expect(await honey(['discover', '-', '--text'], { input: `T=${token}` })).toMatchObject({
    code: 1,
    stdout: '1: github-pat at 2-42\n',
  })
  expect((await honey(['discover', '-'], { input: '{"text": "nothing"}' })).code).toBe(0)
})

test('plant needs the key, and gives the same rows each time', async () => {
  const keyed = (key) => ({ env: { ...process.env, TRIPLINE_STORE_KEY: key } })
  expect(await honey(['plant', conversations], keyed(''))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('TRIPLINE_STORE_KEY'),
  })
  const first = await honey(['plant', conversations, '-k', '4'], keyed('a key that is long enough'))
  const [{ messages, canaries, detectionChance }] = first.rows()
  expect(messages[0].content.match(/ghp_\w+/g).sort()).toEqual([token, ...canaries].sort())
  expect(detectionChance).toBe(0.8)
  const again = await honey(['plant', '-', '-k', '4'], { ...keyed('a key that is long enough'), input: first.stdout })
  expect(again.stdout).toBe(first.stdout)
})

test('a bad line is named and not repeated, and an input is never overwritten', async () => {
  const mixed = file(`${token}\n\n${token.slice(0, -1)}\n`)
  const { code, stderr } = await honey(['fit', mixed, '--format', 'github-pat', '--out', path('none.json')])
  expect([code, stderr]).toEqual([2, `tripline: ${mixed}, line 3: not a token of the format github-pat\n`])
  expect((await honey(['fit', mixed, '--format', 'github-pat', '--out', mixed])).stderr).toContain('would overwrite')
})
