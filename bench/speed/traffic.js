import { range } from '../../dist/core/collections.js'
import { generateHarmless } from '../../studies/scan/harmless.js'

const SYSTEM_TOKENS = 800
const TURNS = 5
/** With the template's own, a turn adds about 80 tokens. */
const [USER_TOKENS, REPLY_TOKENS] = [45, 25]

/** Gives a function that writes a new text of so many tokens, from the words of generated prose. */
export async function writerFor(model, random) {
  const rows = await generateHarmless({ seed: 0, rows: 200 })
  const words = rows.filter(({ kind }) => kind === 'prose').flatMap(({ text }) => text.match(/[a-z]+/g) ?? [])
  return (tokens) => {
    const text = range(0, tokens).map(() => random.pick(words))
    return model.decode(model.tokenize({ text: text.join(' ') }).ids.slice(0, tokens))
  }
}

/** Conversations under one system prompt, each as the prompts that it is checked at. */
export function agentTraffic(write, count) {
  const system = { role: 'system', content: write(SYSTEM_TOKENS) }
  return range(0, count).map((index) => {
    const turns = range(0, TURNS).flatMap(() => [
      { role: 'user', content: write(USER_TOKENS) },
      { role: 'assistant', content: write(REPLY_TOKENS) },
    ])
    return range(0, TURNS).map((turn) => ({
      principal: `user ${index}`,
      messages: [system, ...turns.slice(0, 2 * turn + 1)],
    }))
  })
}
