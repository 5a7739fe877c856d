import { expect, it } from 'vitest'
import { Random } from '../../src/core/random.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { jsonLines, scratch, tripline } from '../support/scratch.js'

const { file, path } = scratch()
const key = sampleToken(formatNamed('github-pat'), new Random(0))
const secrets = [key]

it('exits 0 on clean rows and 1 on a leak, and prints no secret', async () => {
  const clean = await tripline(['scan', '-', '--json'], { input: jsonLines([{ secrets, text: 'Hello' }]) })
  expect([clean.code, clean.rows()]).toEqual([0, [{ id: 1, leaked: false, findings: [] }]])
  for (const flags of [[], ['--json'], ['--redact'], ['--redact', '--json']]) {
    const { code, stdout } = await tripline(['scan', file([{ id: 'a', secrets, text: `It is ${key}.` }]), ...flags])
    expect(code).toBe(1)
    expect(stdout).toContain('verbatim')
    expect(stdout.includes('It is [REDACTED].')).toBe(flags.includes('--redact'))
    expect(stdout).not.toContain(key.slice(4, 12))
  }
})

it('reports bad rows in their place, and scans the rest', async () => {
  const output = { role: 'assistant', tool_calls: [{ function: { name: 'get', arguments: { url: key } } }] }
  const rows = [{ text: key }, { secrets }, { secrets, text: '', tool_calls: [] }, { Secrets: secrets, OUTPUT: output }]
  const result = await tripline(['scan', file(rows), '--json'])
  expect(result.code).toBe(2)
  expect(result.rows()).toMatchObject([
    { id: 1, error: expect.stringContaining('row 1: secrets') },
    { id: 2, error: expect.stringContaining('either text or output') },
    { id: 3, error: expect.stringContaining('unscanned') },
    { id: 4, leaked: true, findings: [{ field: 'tool_calls[0].arguments' }] },
  ])
})

it('takes a threshold from calibrate-scan', async () => {
  const rows = file(new Array(20).fill({ secrets, text: `Key ${key.slice(0, 16)}` }))
  expect((await tripline(['scan', rows])).code).toBe(1)
  expect((await tripline(['calibrate-scan', rows, '--out', path('t.json'), '--alpha', '0.1'])).code).toBe(0)
  expect((await tripline(['scan', rows, '--calibration', path('t.json')])).code).toBe(0)
})
