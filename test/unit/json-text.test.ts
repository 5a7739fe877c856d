import { expect, test } from 'vitest'
import { withMember } from '../../src/server/json-text.js'

test.each([
  ['{"a": 1, "secrets": ["x"], "b": 18446744073709551615}', '{"a": 1, "b": 18446744073709551615}'],
  ['{"secrets":["x,}"],"a":NaN}', '{"a":NaN}'],
  [' { "a":1 ,\n"secrets":{"y":[1,2]} }\n', ' { "a":1 }\n'],
  ['{"secrets":[]}', '{}'],
  ['{"secrets":1," Secrets":2,"a":"\\\\","\\u0073ecrets":3}', '{"a":"\\\\"}'],
  ['{"a":1,"secrets":["cut sho', '{"a":1'],
])('removes a member from %s', (json, left) => {
  expect(withMember(json, 'secrets', undefined)).toBe(left)
})

test.each(['{"a":{"secrets":1},"b":"\\",\\"secrets\\":1"}', '[{"secrets":1}]', '{"a":"secrets"}', '{}', ''])(
  'leaves %s as it is',
  (json) => expect(withMember(json, 'secrets', undefined)).toBe(json),
)

test('replaces a value, and keeps the text around it', () => {
  expect(withMember('{"a": 1.0,\n "messages":[1], "b": "\\u00e9"}', 'messages', '[2]')).toBe(
    '{"a": 1.0,\n "messages":[2], "b": "\\u00e9"}',
  )
})
