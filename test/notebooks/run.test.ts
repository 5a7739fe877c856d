import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { execute, faultsIn, NOTEBOOKS } from '../../scripts/notebook.js'
import { run, scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path, file, root } = scratch()
const [project, copied] = [path('project'), path('project/notebooks')]
const installed = join(project, 'node_modules', 'tripline')
const small = {
  NOTEBOOK_SIZE: 'small',
  NOTEBOOK_MODEL: writeTinyModel(path()).folder,
  NOTEBOOK_THREADS: '1',
  JUPYTER_PATH: copied,
}
const copy = () => run(process.execPath, [join(installed, 'dist', 'cli.js'), 'notebooks'], { cwd: project })

// The notebooks run as a user gets them: from the packed package, in a project outside the checkout.
beforeAll(async () => {
  const packed = await run('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', root])
  mkdirSync(installed, { recursive: true })
  await run('tar', ['-xzf', path(packed.stdout.trim()), '-C', installed, '--strip-components', '1'])
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }')
  symlinkSync(resolve('node_modules'), path('node_modules'))
  expect(await copy()).toMatchObject({ code: 2, stderr: expect.stringContaining('npm install --save-dev tslab') })
  symlinkSync(resolve('notebooks/node_modules/tslab'), join(project, 'node_modules', 'tslab'))
  expect(await copy()).toMatchObject({ code: 0, stderr: '' })
})

test("a second copy keeps the user's changes", async () => {
  const settings = join(copied, 'settings.ts')
  const changed = `// Mine.\n${readFileSync(settings, 'utf8')}`
  writeFileSync(settings, changed)
  expect((await copy()).stderr).toContain('Kept your settings.ts')
  expect(readFileSync(settings, 'utf8')).toBe(changed)
})

test.concurrent.each(NOTEBOOKS.map((each) => basename(each)))('%s runs and draws its plots', async (name) => {
  expect(faultsIn(await execute(join(copied, name), small))).toEqual([])
})

test.concurrent('a cell that throws fails the run, with its message', async () => {
  const source = "throw new Error(['no', 'luck'].join(' '))"
  const cell = { cell_type: 'code', id: 'only', metadata: {}, source, outputs: [], execution_count: null }
  const metadata = { kernelspec: { name: 'tripline', display_name: 'TypeScript' } }
  const notebook = file(JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata, cells: [cell] }), 'broken.ipynb')
  await expect(execute(notebook, small)).rejects.toThrow('no luck')
})
