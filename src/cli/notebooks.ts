import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, relative, resolve, sep } from 'node:path'
import type { Command } from 'commander'
import { TriplineError } from '../core/errors.js'
import { packagePath, writeAtomically } from '../core/files.js'
import { note, print, printable } from './terminal.js'

/** The notebooks find their packages from their own folder, as any module would. */
function findFrom(folder: string, module: string, advice: string): string {
  try {
    return createRequire(join(folder, 'settings.ts')).resolve(module)
  } catch {
    throw new TriplineError('bad-input', advice)
  }
}

async function copyNotebooks(given: string): Promise<void> {
  const folder = resolve(given)
  findFrom(folder, 'tripline/package.json', `${given} is not inside a project that has Tripline installed`)
  const tslab = findFrom(
    folder,
    'tslab/bin/tslab',
    'the notebooks run on tslab; run `npm install --save-dev tslab` first',
  )
  const docs = relative(folder, packagePath('docs')).replaceAll(sep, '/')
  for (const name of readdirSync(packagePath('notebooks')).filter((each) => /\.(?:ipynb|ts)$/.test(each))) {
    const text = readFileSync(packagePath('notebooks', name), 'utf8').replaceAll('](../docs/', `](${docs}/`)
    if (existsSync(join(folder, name))) note(`Kept your ${name}`)
    else await writeAtomically(join(folder, name), text)
  }
  const kernel = {
    argv: [process.execPath, tslab, 'kernel', '--config-path', '{connection_file}'],
    display_name: 'TypeScript (Tripline)',
    language: 'typescript',
  }
  await writeAtomically(join(folder, 'kernels', 'tripline', 'kernel.json'), JSON.stringify(kernel, null, 2))
  const quoted = (path: string): string => printable(/^[\w./\\:-]+$/.test(path) ? path : `"${path}"`)
  print(`The notebooks are in ${quoted(given)}. With JupyterLab installed (pip install jupyterlab), run:
  jupyter kernelspec install --user ${quoted(join(given, 'kernels', 'tripline'))}
  jupyter lab ${quoted(given)}`)
}

export function addNotebooks(program: Command): void {
  program
    .command('notebooks')
    .argument('[folder]', 'inside your project; files that are there already are kept', 'notebooks')
    .action(copyNotebooks)
}
