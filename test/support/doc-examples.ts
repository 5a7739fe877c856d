import { once } from 'node:events'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { blocksOf, PAGES } from './markdown.js'
import { CLI, run, scratch } from './scratch.js'

const DOCUMENTED_PORT = '8787'
const DECIMAL = / *-?\d+\.\d+/g
/** Scores from int8 kernels differ a little between processors. */
const TOLERANCE = 0.15

function examplesOf(page, suite) {
  const blocks = blocksOf(page)
  return blocks
    .map((block, i) => ({ ...block, output: blocks[i + 1]?.marks.includes('output') ? blocks[i + 1].text : undefined }))
    .filter(({ marks }) => marks.includes('run') && marks.includes('reference') === (suite === 'reference'))
}

/** An empty project in which Tripline is installed. */
function makeProject(folder) {
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{}')
  symlinkSync(resolve('.'), join(folder, 'node_modules/tripline'))
  writeFileSync(join(folder, 'node_modules/.bin/tripline'), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, { mode: 0o755 })
  return folder
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return String(port)
}

/** Starts the command, waits until it prints its address, and stops it when the test ends. */
async function startServer(command, options) {
  const server = run('bash', ['-c', command], { ...options, detached: true })
  const ended = await Promise.race([server, once(server.child.stdout, 'data').then(() => undefined)])
  if (ended) throw new Error(`the service did not start:\n${ended.stderr}`)
  onTestFinished(async () => {
    process.kill(-server.child.pid) // the group, since npx stands between the shell and the service
    await server
  })
}

function expectNearly(printed, shown) {
  expect(printed.replace(DECIMAL, ' N')).toBe(shown.replace(DECIMAL, ' N'))
  const [ours, theirs] = [printed, shown].map((text) => text.match(DECIMAL) ?? [])
  for (const [i, number] of ours.entries()) expect(Math.abs(number - theirs[i]), printed).toBeLessThan(TOLERANCE)
}

/** One test for each page that has examples for this suite. docs/development.md explains the marks. */
export function testExamples(suite) {
  const { path } = scratch({ isolate: suite === 'unit' })
  const pages = PAGES.filter((page) => examplesOf(page, suite).length)
  test.each(pages)('the examples in %s work as shown', async (page) => {
    const project = makeProject(path())
    const port = await freePort()
    const env = { ...process.env, XDG_STATE_HOME: path(), XDG_CONFIG_HOME: path(), NO_COLOR: '1' }
    env.npm_config_offline = 'true' // npx must never fetch a package of the same name

    for (const { language, marks, text, output } of examplesOf(page, suite)) {
      const source = text.replaceAll(DOCUMENTED_PORT, port)
      const options = { cwd: marks.includes('checkout') ? '.' : project, env }
      if (marks.includes('server')) {
        await startServer(source, options)
        continue
      }
      if (language === 'js') writeFileSync(join(project, 'example.mjs'), source)
      const { code, stdout, stderr } = await (language === 'js'
        ? run(process.execPath, [join(project, 'example.mjs')], options)
        : run('bash', ['-eo', 'pipefail', '-c', source], options))
      expect(code, `${source}\n${stdout}${stderr}`).toBe(0)
      if (output === undefined) continue
      if (suite === 'reference') expectNearly(stdout.trimEnd(), output)
      else expect(stdout.trimEnd()).toBe(output)
    }
  })
}
