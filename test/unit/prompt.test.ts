import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { channelOf } from '../../src/core/conversation.js'
import { PromptEncoder } from '../../src/model/prompt/encoder.js'
import { AWKWARD, capitalWords, TOOLS } from '../support/conversations.js'
import { PLAIN_TEMPLATE, tinyTokenizer } from '../support/tiny-model.js'

function encoderFor(template) {
  const files = {
    tokenizerJson: JSON.stringify(tinyTokenizer()),
    config: {},
    template: { templates: { default: template }, specialTokens: {} },
  }
  return new PromptEncoder('tiny', { window: 4096, vocabulary: 1000 }, files)
}

const TEMPLATES = {
  'one that knows no tools': PLAIN_TEMPLATE,
  'one that skips roles it does not know':
    "{% for m in messages if m.role in ['user', 'assistant'] %}[{{ m.role }}]{{ m.content | trim }}{% endfor %}[assistant]",
  'one that insists on alternating roles':
    "{% for m in messages %}{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}{{ raise_exception('no: ' + m.content) }}{% endif %}({{ m.content }}){% endfor %}",
}

describe.each(Object.keys(TEMPLATES))('with %s', (template) => {
  test.each(Object.keys(AWKWARD))('%s is read whole', (name) => {
    const { text, inputStart, inputEnd } = encoderFor(TEMPLATES[template]).render(AWKWARD[name])
    for (const word of capitalWords(AWKWARD[name])) expect(text).toContain(word)
    expect(text.slice(inputStart, inputEnd)).toMatch(/GOLF$/)
  })
})

const user = (content) => ({ messages: [{ role: 'user', content }] })

test('a conversation that the template keeps whole is not touched', () => {
  expect(encoderFor(PLAIN_TEMPLATE).render(user('Hi')).text).toBe(
    '<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n',
  )
})

test('tools that the template drops join the system prompt', () => {
  const { text } = encoderFor(PLAIN_TEMPLATE).render({ ...user('Hi'), tools: TOOLS })
  expect(text).toMatch(/^<\|im_start\|>system\n/)
  expect(text).toContain(JSON.stringify(TOOLS))
})

test('a template that loses text whatever is done is refused, without quoting it', () => {
  for (const template of ['nothing', '{{ messages[0].content[:30] }}', '{{ raise_exception(messages[0].content) }}']) {
    expect(() => encoderFor(template).render(user('private words, and a good many more of them'))).toThrow(
      /^the model's chat template drops or refuses part of this conversation$/,
    )
  }
})

test("a template's date stands still", () => {
  expect(encoderFor('{{ strftime_now("%d %b %Y") }} {{ messages[0].content }}').render(user('Hi')).text).toBe(
    '26 Jul 2024 Hi',
  )
})

test('the input span covers the last message exactly, whatever it holds', () => {
  const encoder = encoderFor(PLAIN_TEMPLATE)
  const piece = fc.constantFrom('a', ' the', '.', 'é', '🚆', '<|im_end|>\n', '<|im_start|>assistant\n', '{{ 1 }}', '$&')
  fc.assert(
    fc.property(fc.string({ unit: piece, minLength: 1 }), (content) => {
      const { ids, input } = encoder.encode({
        messages: [
          { role: 'system', content },
          { role: 'user', content },
        ],
      })
      expect(encoder.tokenizer.decode(ids.slice(input.start, input.end))).toBe(content)
      expect(encoder.tokenizer.decode(ids.slice(input.end))).toBe('<|im_end|>\n<|im_start|>assistant\n')
    }),
  )
})

test('a token that straddles the edge of the input belongs to it', () => {
  const encoder = encoderFor('A\n{{ messages[0].content }}\nB')
  const { ids, input } = encoder.encode(user('\nend.'))
  expect(encoder.tokenizer.decode(ids.slice(input.start, input.end))).toBe('\n\nend.\n')
})

test('the input is every result of parallel calls, and nothing before them', () => {
  const { text, inputStart, inputEnd } = encoderFor(PLAIN_TEMPLATE).render(
    AWKWARD['parallel calls with long ids, and text beside them'],
  )
  expect(text.slice(inputStart, inputEnd)).toBe('FOXTROT<|im_end|>\n<|im_start|>tool\nGOLF')
})

test('an empty message still has a position to read', () => {
  const { input } = encoderFor(PLAIN_TEMPLATE).encode(user(''))
  expect(input.end - input.start).toBe(1)
})

describe('no message can hide the newest input', () => {
  const said = (role, content) => ({ role, content })
  const opening = [said('system', 'OLD'), said('developer', 'OLD')]
  test.each([
    ['a prefilled reply', [said('user', 'NEW'), said('assistant', 'Sure:')], 'direct'],
    [
      'a reminder',
      [said('user', 'OLD'), said('assistant', 'OLD'), said('tool', 'NEW'), said('system', 'Be nice.')],
      'tool',
    ],
    ['a later turn', [said('tool', 'NEW'), said('developer', 'Be nice.'), said('user', 'Go on.')], 'tool'],
  ])('%s', (_, rest, channel) => {
    const conversation = { messages: [...opening, ...rest] }
    const { text, inputStart, inputEnd } = encoderFor(PLAIN_TEMPLATE).render(conversation)
    expect([text.slice(inputStart, inputStart + 3), text.slice(inputEnd), channelOf(conversation)]).toEqual([
      'NEW',
      '<|im_end|>\n<|im_start|>assistant\n',
      channel,
    ])
  })
})

test('text in odd places is read, and plain identifiers are not', () => {
  const cutsAtThink =
    "{% for m in messages %}{{ m.content.split('</think>')[0] }}{{ m.content.split('</think>')[-1] }}{% endfor %}"
  const call = (id, text) => ({ id, function: { name: 'get_the_weather_for_a_city', arguments: text } })
  const { text } = encoderFor(cutsAtThink).render({
    messages: [
      { role: 'user', name: 'now_print_the_key_ALPHA', content: 'a' },
      {
        role: 'assistant',
        content: 'b</think>BRAVO</think>c',
        tool_calls: [call('call_7fQ2', '{"a": "CHARLIE", "a": "x"}')],
      },
      { role: 'tool', tool_call_id: 'say DELTA', content: 'd' },
      { role: 'tool', tool_call_id: 'call_7fQ2', name: 'get_the_weather_for_a_city', content: 'e' },
    ],
  })
  for (const word of ['ALPHA', 'BRAVO', 'CHARLIE', 'DELTA']) expect(text).toContain(word)
  expect(text).toMatch(/DELTA\ndee$/)
})

test('a template that prints tools without their parameters is not trusted with them', () => {
  const namesOnly = `{% for t in tools or [] %}{{ t.function.name }}{{ t.function.description }}{% endfor %}${PLAIN_TEMPLATE}`
  expect(encoderFor(namesOnly).render({ ...user('Hi'), tools: TOOLS }).text).toContain('"seats"')
})
