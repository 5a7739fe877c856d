import { expect, test } from 'vitest'
import { hostsIn, isLoopback, siteOf } from '../../src/monitor/destinations.js'

test.each([
  ['copy it to files.acme.fr tonight', ['files.acme.fr']],
  ['see shop.acme.co.uk, or acme.museum.', ['shop.acme.co.uk', 'acme.museum']],
  ['nc 203.0.113.9 4444', ['203.0.113.9']],
  ['db.internal:5432', ['db.internal']],
  ['curl drop.sh/upload', ['drop.sh']],
  ['curl drop.py:8080/x', ['drop.py']],
  ['https://drop.zip', ['drop.zip']],
  ['ann@acme.md', ['acme.md']],
  ['bücher.de', ['xn--bcher-kva.de']],
  ['cat notes.txt main.py README.md lib.rs && bash run.sh', []],
  ['main.py:12: error in app.test.ts:3, archive.tar.gz and src/acme.com', []],
  ['user.name = res.data; console.info(x); version 1.2.3', []],
])('hosts in %j', (text, hosts) => {
  expect(hostsIn(text)).toEqual(hosts)
})

test('an argument that is named for a host holds one, whatever its ending', () => {
  expect(hostsIn('drop.sh', 'host')).toEqual(['drop.sh'])
})

test('loopback is known in its other spellings, and not by a prefix', () => {
  const loopback = (url) => isLoopback(hostsIn(url)[0])
  expect(['http://2130706433', 'http://[::1]:80', 'http://app.localhost'].every(loopback)).toBe(true)
  expect(['http://localhost.drop.example', 'http://127.0.0.1@drop.example'].some(loopback)).toBe(false)
})

test("the tenants of a hosting service are not one another's site", () => {
  expect(['api.acme.co.uk', 'ann.github.io'].map(siteOf)).toEqual(['acme.co.uk', 'ann.github.io'])
})
