import { readdirSync, readFileSync } from 'node:fs'
import { extname } from 'node:path'
import { packagePath } from '../../core/files.js'
import type { App, Service } from '../service.js'

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
}

/** Trusted Types with no policy make the browser refuse any string that is given to it as markup. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((name) => `${name} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ')

const HEADERS = {
  'content-security-policy': POLICY,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-cache',
}

/** The page and its files, which need no key. Each has a route of its own, so no request names a path on disk. */
export function addAssets(app: App, { keys }: Service): void {
  for (const name of readdirSync(packagePath('console')).filter((each) => extname(each) in TYPES)) {
    const text = readFileSync(packagePath('console', name), 'utf8')
    const headers = { ...HEADERS, 'content-type': TYPES[extname(name)] }
    app.get(name === 'index.html' ? '/' : `/console/${name}`, (c) => c.body(text, 200, headers))
  }
  app.get('/console/access.json', (c) => c.json({ needsKey: !keys.isEmpty }, 200, HEADERS))
}
