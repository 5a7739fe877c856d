import { execFile } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { discoverSecrets } from '../dist/secrets/discover.js'
import { REFERENCE_HOME } from './reference-home.js'

const ROOT = dirname(dirname(fileURLToPath(import.meta.url)))
const FOLDER = join(ROOT, 'notebooks')

export const NOTEBOOKS = readdirSync(FOLDER)
  .filter((name) => name.endsWith('.ipynb'))
  .map((name) => join(FOLDER, name))

/** The notebook's text with new outputs, from a fresh kernel. If a cell fails, it throws with what that cell printed. */
export async function execute(path, env = {}) {
  const python = join(REFERENCE_HOME, 'jupyter', 'bin', 'python')
  if (!existsSync(python)) throw new Error('Jupyter is missing; run `npm run setup:notebooks` first')
  const options = { cwd: dirname(path), env: { ...process.env, NO_COLOR: '1', ...env }, maxBuffer: 2 ** 26 }
  const args = [join(ROOT, 'scripts', 'execute-notebook.py'), path]
  return (await promisify(execFile)(python, args, options)).stdout
}

/** Jupyter stores a text whole, or as a list of lines. */
const joined = (text = '') => [text].flat().join('')

function faultsInCell({ source, outputs, execution_count }) {
  const asked = joined(source).split('display.svg(').length - 1
  const drawn = outputs.filter(({ data }) => /<svg.*<(?:circle|path|text)\b/s.test(joined(data?.['image/svg+xml'])))
  const texts = [source, ...outputs.flatMap(({ text, data = {} }) => [text, ...Object.values(data)])].map(joined)
  const folders = [ROOT, homedir(), tmpdir()].map((folder) => join(folder, '/')).filter(({ length }) => length > 1)
  return [
    !execution_count && 'was not run',
    outputs.some(({ output_type, name }) => output_type === 'error' || name === 'stderr') &&
      'has an error or a warning',
    drawn.length < asked && 'lacks a plot',
    texts.some((text) => folders.some((folder) => text.includes(folder))) && 'holds a path of this machine',
    texts.some((text) => discoverSecrets(text).length) && 'holds what looks like a credential',
  ].filter(Boolean)
}

/** What keeps an executed notebook from being published, a line for each fault. */
export function faultsIn(text) {
  const faults = JSON.parse(text).cells.flatMap((cell, index) =>
    cell.cell_type === 'code' ? faultsInCell(cell).map((fault) => `cell ${index + 1} ${fault}`) : [],
  )
  return text.includes('"image/svg+xml"') ? faults : [...faults, 'there is no plot']
}
