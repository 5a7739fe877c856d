import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { run, scratch } from '../support/scratch.js'

const { root, path } = scratch()

/** A folder may import those on later lines. */
const LAYERS = [
  ['cli'],
  ['server', 'research'],
  ['protocols'],
  ['monitor'],
  ['cift', 'honey', 'nimbus', 'guards'],
  ['store'],
  ['model', 'secrets', 'stats'],
  ['core'],
]
const FOLDERS = LAYERS.flat()
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder))
const isAllowed = (from, to) =>
  from === to || layerOf(from) < layerOf(to) || (layerOf(from) === layerOf(to) && layerOf(to) === layerOf('model'))

const WAYS = {
  value: (from) => `export { x } from '${from}'`,
  type: (from) => `import type { X } from '${from}'\nexport type Y = X`,
  lazy: (from) => `export const load = () => import('${from}')`,
}

const files = {
  'src/core/a.ts': "import type { B } from './b.js'\nexport type A = B[]",
  'src/core/b.ts': "import type { A } from './a.js'\nexport type B = { a: A }",
  'src/index.ts': WAYS.value('../studies/x.js'),
}
const forbidden = ['src/index.ts']
for (const from of FOLDERS) {
  for (const to of [...FOLDERS, '../studies']) {
    for (const [way, write] of Object.entries(WAYS)) {
      for (const depth of ['', 'deep/']) {
        const name = `src/${from}/${depth}${way}-${to.replace('../', '')}.ts`
        files[name] = write(`${depth && '../'}../${to}/x.js`)
        if (to === '../studies' || !isAllowed(from, to)) forbidden.push(name)
      }
    }
  }
}

let diagnostics
const flaggedBy = (rule) =>
  diagnostics
    .filter(({ category }) => category.endsWith(rule))
    .map(({ location }) => location.path)
    .sort()

beforeAll(async () => {
  for (const [name, text] of Object.entries({ ...files, 'biome.json': readFileSync('biome.json', 'utf8') })) {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), text)
  }
  const args = ['lint', 'src', '--vcs-enabled=false', '--reporter=json', '--max-diagnostics=none']
  const { stdout } = await run(process.execPath, [resolve('node_modules/@biomejs/biome/bin/biome'), ...args], {
    cwd: root,
  })
  diagnostics = JSON.parse(stdout).diagnostics
})

test('the linter refuses every import against the direction, and no other', () => {
  expect(flaggedBy('noRestrictedImports')).toEqual(forbidden.sort())
})

test('the linter refuses a circle, even one of types alone', () => {
  expect(flaggedBy('noImportCycles')).toEqual(['src/core/a.ts', 'src/core/b.ts'])
})
