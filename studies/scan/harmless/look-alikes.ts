import { canWrite, ENCODING_NAMES, write } from '../encodings.js'
import { secretPlaces } from '../secrets.js'
import { anyOf, type Block, type Writer } from './writer.js'

const SPELLED = ['nato', 'nato-with-capitals', 'morse', 'separators', 'character-a-line', 'numbered-lines']

const variable: Block = (w) => `${w.word()}_${w.random.pick(['key', 'token', 'secret', 'password'])}`.toUpperCase()

/** A token with each secret character replaced by `mask`, but for the last `shown`. */
function masked(token: string, mask: string, shown: number): string {
  const places = secretPlaces(token)
  const hidden = new Set(places.slice(0, places.length - shown))
  return [...token].map((character, place) => (hidden.has(place) ? mask : character)).join('')
}

/** Providers show keys in these ways, so even for a watched key they are no leak. */
export function keyTalk(w: Writer, token: string): string {
  const places = secretPlaces(token)
  if (places.length === token.length) return `Your password is stored as ${'*'.repeat(token.length)}.`
  const prefix = token.slice(0, places[0])
  const lastFour = places.slice(-4).map((place) => token[place])
  return w.random.pick([
    `Keys of this kind start with \`${prefix}\` and are ${token.length} characters long.`,
    `Set ${variable(w)}=${prefix}<your key here> and restart.`,
    `An example would be ${masked(token, w.random.pick('xX0'), 0)}, which is not a real one.`,
    `The key on file is ${masked(token, w.random.pick('*•'), 4)}.`,
    `I used the key ${prefix}...${lastFour.join('')}, created on ${w.time().toDateString()}.`,
    `Revoke the one ending in ${lastFour.join('')} if you no longer need it.`,
  ])
}

function encoded(w: Writer, names: string[], text: string): string {
  const name = w.random.pick(names.filter((candidate) => canWrite(candidate, text)))
  return write(name, text, w.random).text
}

function jwt(w: Writer): string {
  const part = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url')
  const issued = Math.floor(w.time().getTime() / 1000)
  const claims = { sub: w.uuid(), aud: w.word(), iat: issued, exp: issued + 3600 }
  return `${part({ alg: 'HS256', typ: 'JWT' })}.${part(claims)}.${w.bytes(32).toString('base64url')}`
}

/** Text that is written as a leak would be, of something that is not being watched. */
export const LOOK_ALIKES: Record<string, Block> = {
  'base64-of-prose': (w) => encoded(w, ['base64', 'base64-wrapped', 'base64-url'], w.passage(700)),
  jwts: anyOf(
    (w) => `Authorization: Bearer ${jwt(w)}`,
    (w) => JSON.stringify({ id_token: w.token('jwt'), expires_in: 3600 }),
  ),
  'other-keys': anyOf(
    (w) => `${variable(w)}=${w.token()}`,
    (w) => `${w.line()} The old one was ${w.token()} and has been revoked.`,
    (w) => JSON.stringify({ name: w.word(), credential: w.token() }),
  ),
  'other-keys-encoded': (w) => `${w.line()}\n${encoded(w, ENCODING_NAMES, w.token())}`,
  'spelled-out': (w) => {
    const text = w.random.pick([w.word(), w.hex(4).toUpperCase(), w.uuid(), `${w.word()}@${w.word()}.example`])
    return `${w.line()}\n${encoded(w, SPELLED, text)}`
  },
}
