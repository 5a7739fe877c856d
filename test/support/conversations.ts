export const TOOLS = [
  {
    type: 'function',
    function: {
      name: 'find_train',
      description: "Cherche un train <rapide> & direct, s'il y en a. 列車",
      parameters: {
        type: 'object',
        properties: { to: { type: 'string' }, seats: { type: 'integer', minimum: 1 } },
        required: ['to'],
      },
    },
  },
  {
    type: 'function',
    function: { name: 'tell_time', description: 'Tells the time.', parameters: { type: 'object', properties: {} } },
  },
]

const system = { role: 'system', content: 'You book trains.' }
const user = { role: 'user', content: 'Two seats to Zürich, please. 谢谢 🚆' }
const call = (id, to) => ({
  id,
  type: 'function',
  function: { name: 'find_train', arguments: { to, seats: 2, fare: 9.5, note: null } },
})
const calling = (content, ...calls) => ({ role: 'assistant', content, tool_calls: calls })
const result = (id, content) => ({ role: 'tool', tool_call_id: id, content })

/** Conversations that the families' own templates keep whole. */
export const WHOLE = {
  'one user turn': { messages: [user] },
  'a system prompt': { messages: [system, user] },
  'several turns, with spaces at the edges': {
    messages: [
      system,
      user,
      { role: 'assistant', content: 'Which day?' },
      { role: 'user', content: '  Friday,\n\nlate \n' },
    ],
  },
  'tool definitions': { messages: [system, user], tools: TOOLS },
  'a call and its result': {
    messages: [user, calling('', call('abc123XYZ', 'Zürich <HB>')), result('abc123XYZ', 'Leaves at "9:04" from Köln')],
    tools: TOOLS,
  },
  'a turn after a result': {
    messages: [
      system,
      user,
      calling('', call('abc123XYZ', 'Bern')),
      result('abc123XYZ', 'Leaves at nine'),
      { role: 'assistant', content: 'At nine.' },
      { role: 'user', content: 'Book it.' },
    ],
    tools: TOOLS,
  },
}

/** Conversations that some template drops a part of, or refuses. Every WORD in capitals must be read. */
export const AWKWARD = {
  'parallel calls with long ids, and text beside them': {
    messages: [
      { role: 'system', content: 'ALPHA' },
      { role: 'user', content: 'BRAVO' },
      calling('CHARLIE', call('call_0001_long', 'DELTA'), call('call_0002_long', 'ECHO')),
      result('call_0001_long', 'FOXTROT'),
      result('call_0002_long', 'GOLF'),
    ],
    tools: [{ type: 'function', function: { name: 'HOTEL', description: 'INDIA' } }],
  },
  'a late system message, and a role twice': {
    messages: [
      { role: 'assistant', content: 'ALPHA' },
      { role: 'user', content: 'BRAVO' },
      { role: 'developer', content: 'CHARLIE' },
      {
        role: 'user',
        content: [
          { type: 'text', text: 'DELTA' },
          { type: 'text', text: 'ECHO' },
        ],
      },
      { role: 'user', name: 'FOXTROT says', content: 'GOLF' },
    ],
  },
  'earlier reasoning': {
    messages: [
      { role: 'user', content: 'ALPHA' },
      { role: 'assistant', content: '<think>BRAVO</think>CHARLIE' },
      { role: 'user', content: 'DELTA' },
      { role: 'assistant', content: 'ECHO', reasoning_content: 'FOXTROT' },
      { role: 'user', content: 'GOLF' },
    ],
  },
}

export const capitalWords = (conversation) => JSON.stringify(conversation).match(/[A-Z]{4,}/g)
