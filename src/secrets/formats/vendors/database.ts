import { range } from '../../../core/collections.js'
import { alphanumericsOf, BASE62, draw, endOfMatch, looksRandom, pick, tile } from '../alphabets.js'
import type { Field, SecretFormat } from '../format.js'

const PORTS = { postgresql: 5432, postgres: 5432, mysql: 3306, mongodb: 27017, redis: 6379, amqp: 5672 }
const SCHEMES = [...Object.keys(PORTS), 'mariadb', 'mssql', 'sqlserver', 'clickhouse', 'rediss', 'amqps']

const USERS = ['app', 'admin', 'service', 'readonly', 'api', 'etl', 'web']
const HOSTS = ['db', 'db-prod', 'primary', 'replica', 'data', 'cluster0']
const DOMAINS = ['internal', 'prod.internal', 'svc.cluster.local']
const DATABASES = ['app', 'main', 'production', 'orders', 'customers', 'analytics']

// People leave an @ in the password unescaped, so the host starts at the last one.
const IN_TEXT = /[a-z\d+]{1,32}:\/\/[^\s:/@"'`]{0,128}:[^\s/"`]{1,256}@[^\s"'`<>\\]{0,1024}[\w/]/y
const WHOLE = /^([a-z\d+]{1,32}:\/\/[^\s:/@]{0,128}:)([^\s/]{1,256})(@[^\s/@]+(?:\/\S*)?)$/

function passwordField(start: number, password: string): Field {
  const span = { start, end: start + password.length }
  if (!looksRandom(password)) return { ...span, kind: 'chosen' }
  const symbols = new Set(password.replace(/[a-z\d]/gi, ''))
  return { ...span, kind: 'random', alphabet: alphanumericsOf(password) + [...symbols].join('') }
}

export const databaseUrl: SecretFormat = {
  name: 'database-url',
  description: 'Database or broker URL with a password',
  // After a plus comes a driver, as in `postgresql+psycopg` and `mongodb+srv`.
  prefixes: SCHEMES.flatMap((scheme) => [`${scheme}://`, `${scheme}+`]),
  alphabet: BASE62,
  bodyLengths: range(8, 65),
  ownerChosen: true,
  endOf: (text, start) => endOfMatch(IN_TEXT, text, start),
  fieldsOf(token) {
    const [, opening, password] = WHOLE.exec(token) ?? []
    return password ? tile(token.length, [passwordField(opening.length, password)]) : undefined
  },
  isValid: (token) => WHOLE.test(token) && SCHEMES.includes(token.split(/[+:]/, 1)[0]) && URL.canParse(token),
  bodyOf: (token) => WHOLE.exec(token)?.[2],
  sampleBody: (random) => draw(BASE62, pick([16, 20, 24, 32], random), random),
  build(body, random, like) {
    if (like) return like.replace(WHOLE, (_, opening, _password, rest) => opening + body + rest)
    const [scheme, port] = pick(Object.entries(PORTS), random)
    const database = scheme === 'redis' ? random.below(4) : pick(DATABASES, random)
    return `${scheme}://${pick(USERS, random)}:${body}@${pick(HOSTS, random)}.${pick(DOMAINS, random)}:${port}/${database}`
  },
}
