import { spawn } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { afterAll } from 'vitest'

/** A folder for one test file. With `isolate`, caches move into it and the hub is out of reach. */
export function scratch({ isolate = true } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'tripline-'))
  afterAll(() => rmSync(root, { recursive: true, force: true }))
  if (isolate) {
    for (const name of ['HF_TOKEN', 'HF_HUB_CACHE', 'HUGGINGFACE_HUB_CACHE', 'HF_TOKEN_PATH']) delete process.env[name]
    Object.assign(process.env, { TRIPLINE_CACHE: join(root, 'cache'), HF_HOME: join(root, 'hf'), HF_HUB_OFFLINE: '1' })
  }
  let count = 0
  const path = (name = `item-${count++}`) => join(root, name)
  const file = (content, name = `file-${count++}.jsonl`) => {
    writeFileSync(path(name), Array.isArray(content) ? jsonLines(content) : content)
    return path(name)
  }
  return { root, path, file }
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

export const CLI = resolve('dist/cli.js')

export function run(command, args, { input = '', ...options } = {}) {
  const child = spawn(command, args, options)
  const output = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text
    })
  }
  child.stdin.on('error', () => {}).end(input)
  const finished = new Promise((done, fail) => {
    child.on('error', fail).on('close', (code) => {
      const rows = () =>
        output.stdout
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      done({ code, ...output, rows })
    })
  })
  return Object.assign(finished, { child })
}

export const tripline = (args, options) => run(process.execPath, [CLI, ...args], options)

export function relativeError(actual, expected) {
  if (actual.length !== expected.length) throw new Error(`lengths differ: ${actual.length} and ${expected.length}`)
  let [difference, size] = [0, 0]
  for (let i = 0; i < expected.length; i++) {
    difference += (actual[i] - expected[i]) ** 2
    size += expected[i] ** 2
  }
  return Math.sqrt(difference / size)
}
