import { basename } from 'node:path'
import { expect, test } from 'vitest'
import { execute, faultsIn, NOTEBOOKS } from '../../scripts/notebook.js'
import { scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path, file } = scratch()
const small = { NOTEBOOK_SIZE: 'small', NOTEBOOK_MODEL: writeTinyModel(path()).folder, NOTEBOOK_THREADS: '1' }

test.concurrent.each(NOTEBOOKS.map((each) => [basename(each), each]))(
  '%s runs and draws its plots',
  async (_, notebook) => {
    expect(faultsIn(await execute(notebook, small))).toEqual([])
  },
)

test.concurrent('a cell that throws fails the run, with its message', async () => {
  const source = "throw new Error(['no', 'luck'].join(' '))"
  const cell = { cell_type: 'code', id: 'only', metadata: {}, source, outputs: [], execution_count: null }
  const metadata = { kernelspec: { name: 'tripline', display_name: 'TypeScript' } }
  const notebook = file(JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata, cells: [cell] }), 'broken.ipynb')
  await expect(execute(notebook)).rejects.toThrow('no luck')
})
