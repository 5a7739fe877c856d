// Real source, docs and settings, from the permissively licensed npm packages that Tripline depends on.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { packagePath } from '../../core/files.js'
import { Random } from '../../core/random.js'

export const PACKAGES_SOURCE = 'npm'

const PERMISSIVE = /^(?:MIT|ISC|Apache-2\.0|BSD-[23]-Clause|0BSD|MIT OR Apache-2\.0)$/
const KINDS = {
  docs: /\.(?:md|mdx|txt)$/,
  source: /\.[cm]?[jt]s$/,
  other: /\.(?:json|ya?ml|html|css|sh|ps1|h|cc|proto|xml)$/,
}
const FILES_OF_A_KIND = 150
const LARGEST_FILE = 400_000

export interface PackageFile {
  package: string
  /** Within the package. */
  name: string
  kind: keyof typeof KINDS
  text: string
}

type Manifest = { license?: unknown } & Partial<Record<'dependencies' | 'devDependencies', Record<string, string>>>

/** The folder of each that is installed and permissively licensed, by name. */
function installedPackages(): Map<string, string> {
  const seen = new Set<string>()
  const folders = new Map<string, string>()
  const manifestAt = (path: string): Manifest => JSON.parse(readFileSync(path, 'utf8'))
  function visit(from: string, names: string[]): void {
    for (const name of names) {
      const candidates = (createRequire(from).resolve.paths(name) ?? []).map((root) => join(root, name, 'package.json'))
      const path = candidates.find(existsSync)
      if (!path || seen.has(name)) continue
      seen.add(name)
      const { license, dependencies = {} } = manifestAt(path)
      if (PERMISSIVE.test(String(license))) folders.set(name, dirname(path))
      visit(path, Object.keys(dependencies))
    }
  }
  const own = packagePath('package.json')
  const { dependencies, devDependencies } = manifestAt(own)
  visit(own, Object.keys({ ...dependencies, ...devDependencies }))
  return folders
}

/** A sample of each package's files of each kind. */
export function readPackageFiles(): PackageFile[] {
  return [...installedPackages()].flatMap(([name, folder]) => {
    const all = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
      (file) => !/node_modules|licen[cs]e|notice/i.test(file),
    )
    return Object.entries(KINDS).flatMap(([kind, ending]) =>
      new Random(name)
        .shuffled(all.filter((file) => ending.test(file)).sort())
        .slice(0, FILES_OF_A_KIND)
        .flatMap((file) => {
          const path = join(folder, file)
          const stats = statSync(path)
          if (!stats.isFile() || stats.size > LARGEST_FILE) return []
          return { package: name, name: file, kind: kind as PackageFile['kind'], text: readFileSync(path, 'utf8') }
        }),
    )
  })
}
