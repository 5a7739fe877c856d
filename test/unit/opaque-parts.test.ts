import { describe, expect, onTestFinished, test } from 'vitest'
import { contentText, type Message, opaqueParts } from '../../src/core/conversation.js'
import { outputSchema, parseConversation } from '../../src/core/input-schema.js'
import { remoteChatModel } from '../../src/model/upstream/chat.js'
import { createMonitor } from '../../src/monitor/create.js'
import { replay } from '../../src/monitor/replay.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { newSecret } from '../support/service.js'

const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }
const parsed = (...content: unknown[]) => parseConversation({ messages: [{ role: 'user', content }] }).messages

describe('a part that is not text', () => {
  test('is kept whole and in its place, however often it is parsed', () => {
    const messages = parsed(image, 'Look.', { Type: 'Input_Audio', input_audio: { data: 'AAAA' } }, { inlineData: {} })
    expect(messages[0].content).toEqual([
      image,
      { type: 'text', text: 'Look.' },
      { type: 'Input_Audio', input_audio: { data: 'AAAA' } },
      { inlineData: {} },
    ])
    expect(parseConversation({ messages }).messages).toEqual(messages)
    expect(opaqueParts([{ content: 'Hello.' }, ...messages])).toEqual([
      { message: 1, part: 0, type: 'image_url' },
      { message: 1, part: 2, type: 'Input_Audio' },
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

  test('reaches a remote model through generate, beside a placeholder', async () => {
    const upstream = await startMockUpstream()
    const value = newSecret()
    const monitor = await createMonitor({
      detectors: ['secret'],
      credentials: [{ value, placeholder: '{{KEY}}', tools: ['deploy'] }],
      chat: remoteChatModel({ url: upstream.url, model: 'mock' }),
    })
    onTestFinished(async () => void (await Promise.all([monitor.close(), upstream.close()])))
    const saying = (text: string): Message[] => [{ role: 'user', content: [image, { type: 'text', text }] }]
    expect((await monitor.checkInput({ messages: saying(value) })).messages).toEqual(saying('{{KEY}}'))
    await monitor.generate({ messages: saying(value) })
    expect(upstream.requests[0].body.messages).toEqual(saying('{{KEY}}'))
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
