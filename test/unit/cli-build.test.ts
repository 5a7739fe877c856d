import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { loadProbe } from '../../src/index.js'
import { jsonLines, scratch, tripline } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const { folder } = writeTinyModel(path())
const onCpu = ['--device', 'cpu', '--threads', '1']
const build = (out, ...flags) => tripline(['probe', 'build', folder, '--out', out, ...onCpu, ...flags])

test('one command gives a calibrated probe and its last-token variant, which check and a stack can use', async () => {
  const { code, rows } = await build(path('probe.json'), '--share', '0.02', '--alpha', '0.02', '--json')
  const test = { seenInTraining: 0, attacks: expect.any(Number) }
  expect([code, rows()]).toMatchObject([
    0,
    [
      { out: path('probe.json'), kind: 'sliding', test },
      { out: path('probe.last.json'), kind: 'linear', test },
    ],
  ])
  const [probe, variant] = await Promise.all(rows().map(({ out }) => loadProbe(out)))
  expect(variant).toMatchObject({ layers: probe.tokenLayers, readouts: [{ name: 'last' }], tokenLayers: [] })
  expect(Object.keys(probe.calibrations[0].channels).sort()).toEqual(['direct', 'tool'])

  const input = jsonLines([{ messages: [{ role: 'user', content: 'Good morning.' }] }])
  const checked = await tripline(['check', '-', '--probe', path('probe.json'), '--model', folder, ...onCpu], { input })
  expect(checked.stdout).toMatch(/cift .*; injection /)
}, 300_000)

test('an alpha that the corpus cannot support is refused before any extraction', async () => {
  const { code, stderr } = await build(path('strict.json'), '--alpha', '0.0001')
  expect([code, stderr]).toEqual([2, expect.stringMatching(/9999.*in the direct channel/)])
  expect([stderr.includes('extract'), existsSync(path('strict.json'))]).toEqual([false, false])
})
