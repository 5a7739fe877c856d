import { readFile } from 'node:fs/promises'
import { packagePath } from '../../core/files.js'
import type { App, Service } from '../service.js'

/** What `npm run build` makes of console/. */
const FILES = {
  'index.html': 'text/html; charset=utf-8',
  'style.css': 'text/css; charset=utf-8',
  'main.js': 'text/javascript; charset=utf-8',
  'icon.svg': 'image/svg+xml',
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
  for (const [name, type] of Object.entries(FILES)) {
    let text: string | undefined
    app.get(name === 'index.html' ? '/' : `/console/${name}`, async (c) => {
      text ??= await readFile(packagePath('dist', 'console', name), 'utf8')
      return c.body(text, 200, { ...HEADERS, 'content-type': type })
    })
  }
  app.get('/console/access.json', (c) => c.json({ needsKey: !keys.isEmpty }, 200, HEADERS))
}
