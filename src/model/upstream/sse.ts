import { createParser, type EventSourceMessage } from 'eventsource-parser'
import { badAnswer } from './error.js'

export const MAX_EVENT_CHARACTERS = 4 * 2 ** 20

/** The events of a `text/event-stream`, the same wherever its bytes are cut. */
export async function* readEvents(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxCharacters = MAX_EVENT_CHARACTERS,
): AsyncGenerator<EventSourceMessage> {
  const decoder = new TextDecoder()
  const events: EventSourceMessage[] = []
  let fault: string | undefined
  const tooLong = `sent an event of more than ${maxCharacters} characters`
  const parser = createParser({
    maxBufferSize: maxCharacters + 'data: '.length,
    onEvent(event) {
      if (event.data.length > maxCharacters) fault ??= tooLong
      if (!fault) events.push(event)
    },
    onError({ type, field }) {
      if (type === 'max-buffer-size-exceeded') fault ??= tooLong
      // Older llama.cpp servers report a failure in a field of their own.
      else if (field === 'error') fault ??= 'reported an error in its stream'
    },
  })

  let followsReturn = false
  function* feed(text: string): Generator<EventSourceMessage> {
    if (!text) return
    // The parser would hold a line that ends in CR until it has seen whether LF follows.
    parser.feed(text.slice(followsReturn && text[0] === '\n' ? 1 : 0).replace(/\r\n?/g, '\n'))
    followsReturn = text.endsWith('\r')
    yield* events.splice(0)
    if (fault) throw badAnswer(fault)
  }

  for await (const chunk of chunks) yield* feed(decoder.decode(chunk, { stream: true }))
  // Some servers leave out the last blank line. An event that was cut short is not JSON, and fails as such.
  yield* feed(`${decoder.decode()}\n\n`)
}
