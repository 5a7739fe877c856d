import { FUNCTION_WORDS, isListedWord } from './english.js'
import { SEGMENT } from './formats/alphabets.js'
import { PASSWORD_WORDS } from './formats/vendors/password.js'

/** What products, tutorials and tests ship as a password. */
const STOCK_WORDS = new Set(
  (
    'password passwd pass pwd pw passphrase secret secrets admin administrator root toor user username guest test tests ' +
    'testing tester demo dev devel develop development local localhost default example sample changeme changeit change ' +
    'me it letmein welcome qwerty qwertyuiop asdf asdfgh asdfghjkl abc abcd abcde abcdef abcdefg abcdefgh xyz foo bar baz ' +
    'qux foobar hello world iloveyou trustno hunter temp tmp dummy fake mock stub insecure unsafe unused none empty ' +
    'my your the a is very super top not so strong secure safe weak new old wrong bad good valid invalid correct incorrect some ' +
    'other another db database app api key token master system manager public private login ci docker vagrant ubuntu ' +
    'raspberry postgres postgresql pg mysql mariadb mongo mongodb redis rabbit rabbitmq minio elastic elasticsearch ' +
    'kibana grafana keycloak oracle sa mssql neo cassandra couchbase influx influxdb clickhouse kafka airflow jenkins ' +
    'sonar wordpress drupal django laravel rails tomcat nexus gitlab gitea vault android keyboard cat'
  ).split(' '),
)
const WHOLE_STOCK = new Set([
  'neo4j',
  'hunter2',
  '1q2w3e4r',
  '1qaz2wsx',
  'correcthorsebatterystaple',
  'a1b2c3',
  'a1b2c3d4',
])
const COUNTING =
  /^(?:\d|0?12(?:3(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?)?|(?:(?:(?:(?:98)?7)?65)?4)?321|456|789|123123|(\d)\1+)$/
const LEET: Record<string, string> = { '@': 'a', '4': 'a', '3': 'e', '0': 'o', $: 's', '5': 's' }
const LONGEST_STOCK = 40

/** Whether the letters are stock words run together, as in `minioadmin`. */
function isStockRun(letters: string): boolean {
  const ends = [0]
  for (let end = 1; end <= letters.length; end++) {
    if (ends.some((start) => STOCK_WORDS.has(letters.slice(start, end)))) ends.push(end)
  }
  return ends.at(-1) === letters.length
}

function isStockSpelling(value: string): boolean {
  const parts = value.match(SEGMENT) ?? []
  return parts.length > 0 && parts.every((part) => COUNTING.test(part) || isStockRun(part.toLowerCase()))
}

/** A default or a tutorial's password, such as `postgres`, `test123` or `P@ssw0rd!`. Everybody knows it already. */
export function isStockPassword(value: string): boolean {
  if (value.length > LONGEST_STOCK || /[^ -~]/.test(value)) return false
  if (WHOLE_STOCK.has(value.toLowerCase().replace(/[ _-]/g, '')) || isStockSpelling(value)) return true
  return isStockSpelling(
    value.replace(/(?<=[a-z])[@430$5]{1,3}(?=[a-z])/gi, (run) => run.replace(/./g, (c) => LEET[c])),
  )
}

/** One common English word, in lower case, in capitals or capitalised. Harmless text holds it by chance. */
export function isOrdinaryWord(value: string): boolean {
  if (!/^(?:[A-Z]?[a-z]+|[A-Z]+)$/.test(value)) return false
  const word = value.toLowerCase()
  return FUNCTION_WORDS.has(word) || STOCK_WORDS.has(word) || PASSWORD_WORDS.includes(word) || isListedWord(word)
}
