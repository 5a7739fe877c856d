import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { createProjectSync, ts } from '@ts-morph/bootstrap'
import { beforeAll, describe, expect, test } from 'vitest'
import { packagePath } from '../../src/core/files.js'
import { declarationsIn } from '../support/declarations.js'
import { scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const manifest = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'))

/** Zod, and libraries that take under 20 ms. Any other dependency must load on first use. */
const LOADED_AT_IMPORT = ['entities', 'eventsource-parser', 'hono', 'lru-cache', 'p-map', 'picomatch', 'unbash', 'zod']

const CONSUMER = `
  import { type Config, createMonitor, type MonitorSettings, readConfig, type Verdict } from 'tripline'

  export async function check(): Promise<Verdict> {
    const config: Config = await readConfig('tripline.yaml')
    const settings: MonitorSettings = { detectors: ['secret'], nimbus: { budget: 8 } }
    // @ts-expect-error A misspelled setting is an error, so the types have not decayed to any.
    await createMonitor({ secerts: [] })
    const monitor = await createMonitor({ ...config, ...settings })
    return monitor.checkInput({ messages: [{ role: 'user', content: 'Hello' }] })
  }`
const COMPILER_OPTIONS = { strict: true, noEmit: true, target: 'ES2022', module: 'Node16', types: ['node'] }

test('importing the package loads no heavy library', () => {
  const hooks = `
    import { writeSync } from 'node:fs'
    export function load(url, context, next) {
      writeSync(1, url + '\\n')
      return next(url, context)
    }`
  const program = `
    import { createRequire, register } from 'node:module'
    register('data:text/javascript,' + encodeURIComponent(${JSON.stringify(hooks)}))
    await import('tripline')
    console.log(Object.keys(createRequire(import.meta.url).cache).join('\\n'))`
  const files = execFileSync(process.execPath, ['--input-type=module', '--eval', program], { cwd: packagePath() })
  const loaded = Object.keys(manifest.dependencies).filter((name) => files.includes(`node_modules/${name}/`))
  expect(loaded).toContain('zod')
  expect(loaded.filter((name) => !LOADED_AT_IMPORT.includes(name))).toEqual([])
})

test('the bundle finds the files that ship with it', async () => {
  const { createMonitor } = await import(packagePath(manifest.main))
  const monitor = await createMonitor({ detectors: ['secret', 'nimbus'], secrets: ['plum-ferry-90417-lantern'] })
  const output = { role: 'assistant', content: 'It is plum-ferry-90417-lantern.' }
  const { action } = await monitor.checkOutput({ messages: [{ role: 'user', content: 'Well?' }], output })
  await monitor.close()
  expect(action).not.toBe('allow')
})

test('the bundle exports and runs a model, with the libraries that it loads late', async () => {
  const { loadModel } = await import(packagePath(manifest.main))
  const model = await loadModel(writeTinyModel(path()).folder, { precision: 'fp32', device: 'cpu', threads: 1 })
  const { usage } = await model.generate({ messages: [{ role: 'user', content: 'Hello' }] }, { maxTokens: 2 })
  await model.close()
  expect(usage.completionTokens).toBeGreaterThan(0)
})

test('every type that a public signature uses is exported, and none is inferred from a schema', () => {
  const declarations = [...declarationsIn(packagePath(manifest.types))]
  const usersOf = (name) => declarations.filter(([, { uses }]) => uses.has(name)).map(([user]) => user)
  const missing = declarations.filter(([, { isExported }]) => !isExported)
  expect(declarations.length).toBeGreaterThan(100)
  expect(missing.map(([name]) => `${name}, used by ${usersOf(name).join(', ')}`)).toEqual([])
  expect(usersOf('z')).toEqual([])
})

describe('a program that uses the package compiles without skipLibCheck', () => {
  let folder: string
  beforeAll(() => {
    folder = path()
    mkdirSync(`${folder}/node_modules`, { recursive: true })
    symlinkSync(packagePath(), `${folder}/node_modules/tripline`)
    symlinkSync(packagePath('node_modules', '@types'), `${folder}/node_modules/@types`)
    writeFileSync(`${folder}/main.mts`, CONSUMER)
    writeFileSync(
      `${folder}/tsconfig.json`,
      JSON.stringify({ compilerOptions: { ...COMPILER_OPTIONS, lib: ['ES2022'] }, files: ['main.mts'] }),
    )
  })

  test("with the project's TypeScript", () => {
    const tsc = packagePath('node_modules', 'typescript', 'bin', 'tsc')
    const { status, stdout } = spawnSync(process.execPath, [tsc, '-p', folder], { encoding: 'utf8' })
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' })
  })

  test('with TypeScript 5.0, which tslab embeds', () => {
    expect(ts.versionMajorMinor).toBe('5.0')
    const project = createProjectSync({ tsConfigFilePath: `${folder}/tsconfig.json` })
    expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(project.createProgram()), ts.createCompilerHost({}))).toBe('')
  })
})
