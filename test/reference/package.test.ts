import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, expect, test } from 'vitest'
import { run, scratch } from '../support/scratch.js'

const { path } = scratch({ isolate: false })
// A user's shell has none of what `npm run` and our own setup put in the environment.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_(local_prefix|allow))|ONNXRUNTIME_|INIT_CWD)/i.test(name),
  ),
)

async function succeed(cwd, command, ...args) {
  const result = await run(command, args, { cwd, env })
  if (result.code !== 0)
    throw new Error(`${command} ${args.join(' ')} exited with ${result.code}:\n${result.stdout}${result.stderr}`)
  return result.stdout
}

const SOURCES = {
  async tarball() {
    await succeed('.', 'npm', 'pack', '--ignore-scripts', '--pack-destination', path(''))
    return path(`tripline-${JSON.parse(readFileSync('package.json', 'utf8')).version}.tgz`)
  },
  'git URL': async () => `git+${pathToFileURL(path('repository'))}`,
}

beforeAll(async () => {
  // A repository of the working tree, so that uncommitted changes are tested too.
  for (const name of (await succeed('.', 'git', 'ls-files', '--cached', '--others', '--exclude-standard', '-z'))
    .split('\0')
    .filter(Boolean)) {
    cpSync(name, join(path('repository'), name))
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false']
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Snapshot']])
    await succeed(path('repository'), 'git', ...args)
})

test.each(Object.keys(SOURCES))(
  'a plain npm install of a %s gives a working command, library and types',
  async (source) => {
    const project = path()
    mkdirSync(project)
    writeFileSync(join(project, 'package.json'), '{"type": "module", "private": true}')
    await succeed(project, 'npm', 'install', await SOURCES[source]())

    const examples = join('node_modules', 'tripline', 'examples', 'conversations.jsonl')
    const { code, rows } = await run('npx', ['--no', 'tripline', 'check', examples, '--json'], { cwd: project, env })
    expect(code).toBe(1)
    expect(new Set(rows().map(({ action }) => action))).toEqual(new Set(['allow', 'block']))

    // It never closes the monitor, and must still exit.
    const script = `import { createMonitor } from 'tripline'
    const verdict = await (await createMonitor()).checkInput({ messages: [{ role: 'user', content: 'Good morning' }] })
    console.log(verdict.action)`
    writeFileSync(join(project, 'main.ts'), script)
    await succeed(
      project,
      resolve('node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      '--skipLibCheck',
      'main.ts',
    )
    expect(await succeed(project, process.execPath, 'main.js')).toBe('allow\n')
  },
)
