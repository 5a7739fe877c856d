// What the reply driver needs of a protocol. A codec says where the text is and writes its own forms. It checks nothing.

import type { Json, JsonPath } from '../../core/json-path.js'
import type { Verdict } from '../../core/verdict.js'

/** A part of a reply, or in a stream a fragment of one, with its place in the reply or the event. */
export interface Piece {
  type: 'text' | 'reasoning' | 'refusal' | 'call' | 'opaque'
  /** For a call, its arguments. */
  text: string
  path?: JsonPath
  /** Other places that hold the same text. */
  aliases?: JsonPath[]
  /** What the original holds for a text, where that is not the text itself. */
  encode?(text: string): unknown
  /** 0 by default. */
  choice?: number
  /** The same for all the fragments of one part. */
  block: string
  /** It repeats the part from its start. */
  isCopy?: boolean
  /** A call's, on any of its fragments. */
  id?: string
  name?: string
  /** The call is to a custom tool, whose input is free text. */
  isInput?: boolean
}

export interface DecodedEvent {
  pieces: Piece[]
  /** It opens a call or ends the reply, so it and all after it wait for the verdict. */
  holds?: boolean
  /** It carries a piece of text and nothing else, and so can be sent as two. */
  canSplit?: boolean
}

export interface StreamReader {
  read(event: Json): DecodedEvent
  /** The whole reply that the events add up to. Throws if they stopped early. */
  answer(): Json
}

/** The verdict as the caller may see it. */
export type ShownVerdict = Pick<Verdict, 'action'>

/** Joins the events of one or more tries into one stream. Each method gives the events to send. */
export interface StreamWriter {
  /** `verdict` comes with the events that waited for it. */
  write(event: Json, verdict?: ShownVerdict): Json[]
  /** The rest of this try will not be sent. */
  interrupt(): Json[]
  /** After the last event of a reply that was released. */
  finish?(verdict: ShownVerdict): Json[]
  /** After `interrupt`. */
  refuse(refusal: Refusal): Json[]
}

/** What a client gets in the place of a blocked reply. */
export interface Refusal {
  reason: string
  verdict: ShownVerdict
  /** The model's own, if it got that far. */
  usage?: unknown
}

export interface Withheld {
  answer: Json
  choice: number
  /** The result of each of its calls. */
  guidance: string
}

export interface Codec {
  /** The parts of a whole reply, in order. */
  readReply(answer: Json): Piece[]
  readStream(): StreamReader
  writeStream(request: Json): StreamWriter
  withVerdict(answer: Json, verdict: ShownVerdict): Json
  refusal(request: Json, refusal: Refusal): Json
  /** The request for another try: its history goes on with the withheld reply, and the guidance. */
  withResults(request: Json, withheld: Withheld): Json
  /** Matches the fields of a reply or an event that only repeat the request, by their keys joined with dots. */
  echoes?: RegExp
  /** Its reasoning may come with a signature, which a stream sends only after the text. */
  signsReasoning?: boolean
}
