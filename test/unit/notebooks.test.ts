import { readFileSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { faultsIn, NOTEBOOKS } from '../../scripts/notebook.js'
import { generateTokens } from '../../src/honey/generate.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'

test.each(NOTEBOOKS.map((path) => [basename(path), path]))('%s is committed with sound outputs', (_, path) => {
  expect(faultsIn(readFileSync(path, 'utf8'))).toEqual([])
})

const plot = { output_type: 'display_data', data: { 'image/svg+xml': ['<svg>\n', '<circle/></svg>'] } }
const printed = (text, name = 'stdout') => ({ output_type: 'stream', name, text })
const [token] = generateTokens(formatNamed('github-pat'), 1)

test.each([
  ['was not run', { execution_count: null }],
  ['has an error or a warning', { outputs: [plot, printed('Oops', 'stderr')] }],
  ['has an error or a warning', { outputs: [plot, { output_type: 'error' }] }],
  ['lacks a plot', { source: 'display.svg(a)\ndisplay.svg(b)' }],
  ['lacks a plot', { outputs: [{ data: { 'image/svg+xml': '<svg></svg>' } }] }],
  ['holds a path of this machine', { outputs: [plot, printed(`Saved ${resolve('probe.json')}`)] }],
  ['holds what looks like a credential', { outputs: [plot, printed(token)] }],
])('a cell that %s is a fault', (fault, change) => {
  const cell = { cell_type: 'code', execution_count: 1, source: 'display.svg(a)', outputs: [plot], ...change }
  expect(faultsIn(JSON.stringify({ cells: [cell] }))).toEqual([`cell 1 ${fault}`])
})

test('a notebook with no plot is a fault', () => {
  expect(faultsIn('{"cells": []}')).toEqual(['there is no plot'])
})
