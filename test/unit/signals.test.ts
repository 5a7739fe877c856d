import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { run, scratch, tripline } from '../support/scratch.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path, file } = scratch()

test('Ctrl-C stops training, which never yields to a handler', async () => {
  const { folder } = writeTinyModel(path())
  const out = path()
  const flags = ['--kind', 'paper', '--alpha', '0.25', '--model', folder, '--device', 'cpu', '--threads', '1']
  const training = tripline(['probe', 'train', file(labelledRows(20)), '--out', out, ...flags])
  const { child } = training
  child.stderr.on('data', (text) => text.includes('Training on') && child.kill('SIGINT'))
  await training
  expect([child.signalCode, existsSync(out)]).toEqual(['SIGINT', false])
})

test('a signal during an export removes its draft', async () => {
  const script = `
    import { takeOverSignals } from './dist/core/signals.js'
    import { stageExport } from './dist/model/export/staging.js'
    takeOverSignals()
    await stageExport({ folder: process.argv[1], bytes: 1, replace: true }, () => {
      process.kill(process.pid, 'SIGTERM')
      return new Promise((resolve) => setTimeout(resolve, 60_000))
    })`
  const folder = path()
  const { code } = await run(process.execPath, ['--input-type=module', '--eval', script, folder])
  expect([code, existsSync(folder)]).toEqual([143, false])
})
