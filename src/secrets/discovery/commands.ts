// Passwords that a command, a statement or a call takes by position, or under a flag of one letter.

import type { FoundSecret } from './found.js'
import { KEY, PASSWORD, secretOf } from './labelled.js'
import type { NameMeaning } from './names.js'
import { bareAt, quotedAt, type ValueSpan, valueAt } from './value-span.js'
import type { ValueSyntax } from './values.js'

/** Arguments of the same command, which may continue over lines. */
const ARGUMENTS = String.raw`(?:[^\n|;&\\]|\\\r?\n|\\(?![\r\n])){0,300}?`
const flag = (programs: string, flags: string): string => String.raw`(?:${programs})\b${ARGUMENTS}\s(${flags})`
const WORD = String.raw`[^\s"']{1,64}`
const STRING = String.raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')`

/** Each pattern ends where the password starts. Its group, if it has one, names the password. */
const BEFORE_PASSWORD = [
  `${flag('mysql(?:dump|admin|import|check|sh)?|mariadb(?:-dump|-admin)?|7za?|(?:un)?rar', '-p')}(?! )`,
  `${flag('sshpass', '-p')} ?`,
  `${flag('(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf|argocd) login|mongo(?:sh|dump|restore|export|import)?|twine upload|cqlsh|cypher-shell|security [a-z]{1,8}-keychain', '-p')}[ =]`,
  `${flag('redis-cli|valkey-cli', '-a')} `,
  `${flag('sqlcmd|bcp|isql|zip|unzip|mosquitto_[ps]ub|ipmitool|security import', '-P')} ?`,
  `${flag('ldap(?:search|add|modify|delete|whoami|passwd)', '-w')} `,
  `${flag('openssl', '-k|-pass(?:in|out|word)?')} (?:pass:|(?<=-k ))`,
  `${flag('ssh-keygen', '-[NP]')} `,
  `${flag('nuget push', '-k')} `,
  `${flag('signtool', '/p')} `,
  `(http-basic)\\.${WORD} ${WORD} `,
  `(sentinel auth-pass) ${WORD} `,
  flag('xfreerdp', '/p:'),
  `${flag('net use', '/user')}:${WORD} `,
  `${flag('sudo -S', '<<<')} ?`,
  `(mc alias) set (?:${WORD} ){3}`,
  '(wandb login) (?=[\\da-f]{40})',
  `${flag('snmp(?:walk|get)', '-[AX]')} `,
  `(htpasswd) -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:${WORD} ){1,2}(?=\\S{1,128}(?:[\\r\\n]|$))`,
  `(rabbitmqctl) (?:add_user|change_password) ${WORD} `,
  String.raw`(IDENTIFIED)(?: WITH \w{1,32})? BY |(identified)(?: with \w{1,32})? by (?='|\S{4,128};)`,
  `(net user) ${WORD} `,
  String.raw`\d{2,5}> (AUTH|auth) (?:${WORD} (?=\S))?`,
  `(?:user|SETUSER) ${WORD} (?:[\\w~+@*&-]{1,32} ){1,4}>`,
  '(ConvertTo-SecureString) (?:-String )?',
  String.raw`(echo|printf) (?:-n )?(?=\S{4,256} ?\| ?(?:sudo -S|kinit|[^\n|]{1,120}(?:--password-stdin|--with-token|(?<=passwd )--stdin)))`,
]
/** These end after `user:`. A quote, if there is one, opened before the user. */
const BEFORE_LOGIN_PASSWORD = [
  String.raw`${flag('curl', '-[a-zA-Z]{0,4}u|-U|--user|--proxy-user')}[ =]?["']?[^\s:"']{0,128}:`,
  String.raw`${flag('https?(?= )|xh', '-a|--auth')}[ =]["']?[^\s:"']{1,128}:`,
  String.raw`${flag('smbclient|rpcclient', '-U')} ?["']?[^\s%"']{1,64}%`,
  String.raw`${flag('lftp', '-u')} ["']?[^\s,"']{1,64},`,
  String.raw`echo ["']?[\w.-]{1,32}:(?=\S{4,256} ?\| ?(?:sudo )?(chpasswd))`,
  String.raw`(stats auth) [\w.-]{1,32}:`,
]
/** A call whose last string is the password. */
const BEFORE_ARGUMENT = String.raw`(auth ?= ?|\w{0,24}(?:BasicAuth|DigestAuth|basicAuth|basic_auth|Credentials?|PasswordAuthentication)|login|db\.auth|getConnection|WiFi\.begin)\((?:(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[\w.]{1,40}), ?){1,2}(?=["'])`

/** A password often follows these, and sometimes a port or a project does. */
const BEFORE_LIKELY_PASSWORD = [
  `(?<= -)[uU] ${WORD} (-p) `,
  `${flag('login', '-p')} `,
  '(snmp-server community) ',
  `([Ll]ogin|[Cc]redentials|[Cc]reds):? ${WORD} / `,
  '(EAP|XAUTH) (?=")',
]
/** A connection's third string, after the server and the user. */
const BEFORE_THIRD_ARGUMENT = String.raw`(\w{0,16}connect|PDO|mysqli|PlainAuth|FTP(?:_TLS)?)\((?:${STRING}, ?){2}(?=["'])`
const BEFORE_KEY = [
  String.raw`(jwt\.(?:sign|verify|encode|decode))\([\w.]{1,40}, ?(?=["'])`,
  '((?:cargo|vault|bao) login) ',
]

/** Some services take a key as the user, with no password. */
const BEFORE_LONE_USER = String.raw`${flag('curl', '-u|--user')} ["']?(?=[\w-]{16,256}:[\s"'])`

const anyOf = (patterns: readonly string[]): RegExp => new RegExp(String.raw`\b(?:${patterns.join('|')})`, 'g')

function afterUser(text: string, at: number, opening: string): ValueSpan | undefined {
  const quote = /(["'])[^\s"']*$/.exec(opening)?.[1]
  const length = quote ? text.slice(at, at + 512).indexOf(quote) : -1
  if (length < 0) return bareAt(text, at, 'inline')
  return { start: at, end: at + length, value: text.slice(at, at + length), after: at + length + 1, isQuoted: true }
}

const argumentAt = (text: string, at: number): ValueSpan | undefined => valueAt(text, at)

interface Rule {
  pattern: RegExp
  read(text: string, at: number, opening: string): ValueSpan | undefined
  syntax: ValueSyntax
  label?: NameMeaning
}

const RULES: readonly Rule[] = [
  { pattern: anyOf(BEFORE_PASSWORD), read: argumentAt, syntax: 'quoted' },
  { pattern: anyOf(BEFORE_LOGIN_PASSWORD), read: afterUser, syntax: 'quoted' },
  {
    pattern: anyOf([BEFORE_LONE_USER]),
    read: (text: string, at: number) => bareAt(text, at, 'inline'),
    syntax: 'beside',
  },
  { pattern: anyOf([BEFORE_ARGUMENT]), read: quotedAt, syntax: 'beside' },
  { pattern: anyOf([...BEFORE_LIKELY_PASSWORD, BEFORE_THIRD_ARGUMENT]), read: argumentAt, syntax: 'nearby' },
  { pattern: anyOf(BEFORE_KEY), read: argumentAt, syntax: 'beside', label: KEY },
]

export function commandPasswords(text: string): FoundSecret[] {
  return RULES.flatMap(({ pattern, read, syntax, label = PASSWORD }) =>
    [...text.matchAll(pattern)].flatMap(([opening, ...groups], index, all) => {
      const value = read(text, all[index].index + opening.length, opening)
      const name = groups.find(Boolean)?.replace(/ ?= ?$/, '')
      return secretOf(value, label, syntax, name?.startsWith('-') ? `${/^[\w-]+/.exec(opening)} ${name}` : name) ?? []
    }),
  )
}
