// `npm run notebooks:run [-- FILE...]`: runs notebooks headless, and saves the outputs of those that have no fault.

import { writeFileSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { execute, faultsIn, NOTEBOOKS } from './notebook.js'

const named = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path))
for (const path of named.length ? named : NOTEBOOKS) {
  try {
    const text = await execute(path)
    const faults = faultsIn(text)
    if (faults.length) throw new Error(faults.join('; '))
    writeFileSync(path, text)
    console.log(`${basename(path)}: saved`)
  } catch (error) {
    console.error(`${basename(path)}: not saved: ${error.stderr || error.message}`)
    process.exitCode = 1
  }
}
