import { describe, expect, test } from 'vitest'
import { contentText, opaqueParts } from '../../src/core/conversation.js'
import { outputSchema, parseConversation } from '../../src/core/input-schema.js'
import { createMonitor } from '../../src/monitor/create.js'
import { replay } from '../../src/monitor/replay.js'

const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }
const parsed = (...content: unknown[]) => parseConversation({ messages: [{ role: 'user', content }] }).messages

describe('a part that is not text', () => {
  test('keeps its type and its index, however often it is parsed', () => {
    const messages = parsed(image, 'Look.', { Type: 'Input_Audio', input_audio: { data: 'AAAA' } }, { inline_data: {} })
    expect(messages[0].content).toEqual([
      { type: 'image_url' },
      { type: 'text', text: 'Look.' },
      { type: 'input_audio' },
      { type: 'unknown' },
    ])
    expect(parseConversation({ messages }).messages).toEqual(messages)
    expect(opaqueParts([{ content: 'Hello.' }, ...messages])).toEqual([
      { message: 1, part: 0, type: 'image_url' },
      { message: 1, part: 2, type: 'input_audio' },
      { message: 1, part: 3, type: 'unknown' },
    ])
  })

  test('is read if it has a text, and an image is listed all the same', () => {
    const messages = parsed({ type: 'note', text: 'One. ' }, { ...image, text: 'Two.' }, { type: 'note', text: {} })
    expect(contentText(messages[0])).toBe('One. Two.')
    expect(opaqueParts(messages).map(({ part }) => part)).toEqual([1, 2])
  })

  test.each(['a'.repeat(33), 'pin4821', '<script>', 'two words'])('has no type to show in %s', (type) => {
    expect(opaqueParts(parsed({ type }))).toEqual([{ message: 0, part: 0, type: 'unknown' }])
  })

  test('passes in a replay, in any turn', async () => {
    const monitor = await createMonitor({ detectors: ['secret'] })
    const messages = (['user', 'assistant', 'tool'] as const).map((role) => ({ role, content: [image] }))
    expect(await replay(monitor, { messages })).toMatchObject({ action: 'allow', turns: { length: 2 } })
    await monitor.close()
  })

  test('is refused in a reply, where it could carry a secret out', () => {
    const isRefused = (part: object): boolean => !outputSchema.safeParse({ role: 'assistant', content: [part] }).success
    expect([image, { type: 'thinking', thinking: 'x' }, { type: 'note', text: 'x' }].map(isRefused)).toEqual([
      true,
      true,
      false,
    ])
  })
})
