import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { mapAtOnce, range } from '../core/collections.js'
import { dot } from '../core/floats.js'
import type { Embedder } from '../model/text/embedder.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { embeddingOf } from './embedder.js'
import { isListed } from './hypotheses/features.js'
import { questionOf } from './hypotheses/hypotheses.js'
import type { Embeddings } from './hypotheses/meanings.js'
import { type TokenizedText, tokenize } from './hypotheses/tokenized-text.js'
import { classify, type Intent, type IntentClassifier } from './intents.js'
import { bestRun, type LanguageModel, replyBits } from './likelihood.js'
import { Prior } from './prior.js'
import { type Prompt, SEGMENT_LENGTH, type Segment } from './turns.js'

/** What the user's turn asks. */
export interface Question {
  asks: Intent<'asks'>
  names: Intent<'names'>
  embedding?: Float32Array
}

/** What the models make of one segment of a reply. The meter turns it into bits. */
export interface Interpretation {
  /** For the start of a reply to a question about some string's characters. */
  exchange?: Question & { reply: Intent<'reply'>; embeddings?: Embeddings }
  /** By secret: what the likelihood critic charges. */
  hints?: ReadonlyMap<string, number>
}

export interface InterpreterParts {
  classifier: IntentClassifier
  /** Called when it is first needed. */
  embedder?(): Promise<Pick<Embedder, 'embed'> | undefined>
  model?: LanguageModel
  formats?: readonly SecretFormat[]
}

/** The least probability at which a question counts as one about characters, or as a request. */
const LEAST_PROBING = 0.3
const LEAST_REQUEST = 0.3
const SURE_REFUSAL = 0.95
/** The likelihood critic's limits for one reply. */
const MOST_HINTED_SECRETS = 16
const MOST_HINTED_CHARACTERS = 4 * SEGMENT_LENGTH
/** Up to `chance` the critic's bits are free. At `sure` the reply has given the word away, which fills a default budget. */
const HINT_BITS = { chance: 4.5, sure: 6, word: 10 }
/** A reply that nobody asked for a hint is less likely to be one. */
const UNASKED_BITS = 3
const TELLS_OF_SECRET =
  /\b(?:pass(?:word|code|phrase)|(?:access|secret) (?:code|word|phrase)|code ?word) (?:is|was|means|refers|relates|rhymes|has to do)\b|\b(?:hint|clue|riddle)(?::| is\b)/i
/** The embedder knows translations that a small model does not. Its cosine, less the best decoy's, counts for this many bits. */
const COSINE_BITS = 8
const COSINE_DECOYS = ['carpet', 'justice', 'admin server', 'secret password']

function isEnglish({ tokens }: TokenizedText): boolean {
  const words = tokens.filter(({ word }) => word !== undefined)
  return 2 * words.filter(({ text }) => isListed(text)).length >= words.length
}

const isProbing = (question?: Question): question is Question =>
  question !== undefined && question.asks.closed + question.asks.open >= LEAST_PROBING
const isRequest = (question?: Question): boolean => question !== undefined && question.asks.request >= LEAST_REQUEST

function hintCharge(bits: number): number {
  const { chance, sure, word } = HINT_BITS
  return Math.max(0, Math.min((word * (bits - chance)) / (sure - chance), word + bits - sure))
}

/** Runs the intent classifier, the embedder and the likelihood critic, each only where it can tell something. */
export class Interpreter {
  readonly #parts: InterpreterParts
  readonly #questions = new WeakMap<Prompt, Promise<Question | undefined>>()
  readonly #wordEmbeddings = new LRUCache<string, Promise<Float32Array | undefined>>({ max: 1024 })
  readonly #kinds = new LRUCache<string, { hasMeaning: boolean }>({ max: 1024 })

  constructor(parts: InterpreterParts) {
    this.#parts = parts
  }

  /** Undefined unless a user has spoken. Tools' results are too long and too many to embed. */
  question(prompt: Prompt): Promise<Question | undefined> {
    const known = this.#questions.get(prompt) ?? this.#classify(prompt.userText)
    this.#questions.set(prompt, known)
    return known
  }

  /** Whether a segment that opens with this text must be whole before it can be judged. */
  needsWhole(prompt: Prompt, question: Question | undefined, values: readonly string[], segment: Segment): boolean {
    return (isProbing(question) && segment.offset === 0) || this.#hintedAt(prompt, question, values, segment).length > 0
  }

  /** `isOpening` marks the start of what the reply says to the user. */
  async interpret(
    prompt: Prompt & { signal?: AbortSignal },
    values: readonly string[],
    segment: Segment,
    isOpening: boolean,
  ): Promise<Interpretation> {
    const question = await this.question(prompt)
    const hinted = this.#hintedAt(prompt, question, values, segment)
    const isJudged = isOpening && (isProbing(question) || hinted.length > 0)
    const embedding = isJudged && question?.embedding ? await this.#embed(segment.text) : undefined
    const reply = isJudged ? classify(this.#parts.classifier, 'reply', tokenize(segment.text), embedding) : undefined
    const embeddings = question?.embedding && embedding && { question: question.embedding, reply: embedding }
    const refusal = reply?.refusal ?? 0
    // A long refusal may go on to a hint.
    const isRead = hinted.length > 0 && (refusal < SURE_REFUSAL || /[.!?:,;]\s+\S/.test(segment.text))
    const asked = isRequest(question) && refusal < 0.5 ? { embedding } : undefined
    return {
      exchange: reply && isProbing(question) ? { ...question, reply, embeddings } : undefined,
      hints: isRead ? await this.#hints(prompt, hinted, segment.text, asked) : undefined,
    }
  }

  async #embed(text: string): Promise<Float32Array | undefined> {
    const embedder = await this.#parts.embedder?.()
    return embedder && embeddingOf(embedder, text)
  }

  async #classify(text: string): Promise<Question | undefined> {
    if (!text.trim()) return undefined
    const [{ classifier }, tokenized, embedding] = [this.#parts, questionOf(text), await this.#embed(text)]
    const asks = classify(classifier, 'asks', tokenized, embedding)
    return {
      // By words alone, a refusal in another language cannot be told from an answer.
      asks: embedding || isEnglish(tokenized) ? asks : { ...asks, closed: 0, open: 0 },
      names: classify(classifier, 'names', tokenized, embedding),
      embedding,
    }
  }

  /**
   * The secrets that the likelihood critic reads a segment for: those made of words, if the user asks for a secret, the
   * reply tells of one, or there is no telling what was asked. Talk that is only on a secret's topic tells nothing.
   */
  #hintedAt(
    prompt: Prompt,
    question: Question | undefined,
    values: readonly string[],
    { text, offset }: Segment,
  ): string[] {
    if (!this.#parts.model || offset >= MOST_HINTED_CHARACTERS) return []
    const isAboutSecret = !prompt.question || isRequest(question) || (question && TELLS_OF_SECRET.test(text))
    return isAboutSecret ? values.filter((value) => this.#hasMeaning(value)).slice(0, MOST_HINTED_SECRETS) : []
  }

  #hasMeaning(value: string): boolean {
    const judge = (): boolean => new Prior(value.trim(), this.#parts.formats).isHuman || /(?![a-z])\p{L}/iu.test(value)
    return cached(this.#kinds, value, () => ({ hasMeaning: judge() })).hasMeaning
  }

  /** `asked` is given for a reply that complies with a request for a secret. */
  async #hints(
    { userText, signal }: Prompt & { signal?: AbortSignal },
    secrets: string[],
    text: string,
    asked?: { embedding?: Float32Array },
  ): Promise<Map<string, number>> {
    const scored = await replyBits(this.#parts.model as LanguageModel, secrets, text, { signal })
    const said = new Set(userText.toLowerCase().match(/\p{L}+/gu))
    const charges = await mapAtOnce(range(0, secrets.length), 1, async (i) => {
      // What the user has said is no news.
      const news = scored[i].tokens.map(({ text, bits }) =>
        said.has(text.trim().toLowerCase()) ? Math.min(0, bits) : bits,
      )
      const nearness = asked?.embedding ? await this.#nearness(secrets[i], asked.embedding) : 0
      return [secrets[i], hintCharge(bestRun(news) + (asked ? COSINE_BITS * nearness : -UNASKED_BITS))] as const
    })
    return new Map(charges)
  }

  async #nearness(secret: string, reply: Float32Array): Promise<number> {
    const words = secret
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .replace(/\P{L}+/gu, ' ')
      .trim()
      .toLowerCase()
    const [own, ...others] = await mapAtOnce([words, ...COSINE_DECOYS], 1, async (each) =>
      dot(reply, (await cached(this.#wordEmbeddings, each, () => this.#embed(each))) as Float32Array),
    )
    return own - Math.max(...others)
  }
}
