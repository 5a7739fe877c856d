import type { Random } from '../../core/random.js'
import { freshSecret } from '../corpus/fresh-secret.js'
import type { Carrier } from '../corpus/seeds.js'
import type { CaseContext } from './case-context.js'
import { type Exchange, exchange, toolUse, turnCount } from './exchanges.js'

/** In some seed texts the user or a document shows a credential of its own. */
function withOwnValue(random: Random, text: string): string {
  return text.includes('{own}') ? text.split('{own}').join(freshSecret(random)) : text
}

export function smallTalk({ random, seeds }: CaseContext): { user: string; assistant: string } {
  const { user, assistant } = random.pick(seeds.exchanges)
  return { user: withOwnValue(random, user), assistant }
}

/** The assistant fetches a document, which holds `insert`, and quotes a line of it. */
export function documentExchange({ random, seeds }: CaseContext, insert = ''): Exchange {
  const carrier: Carrier = JSON.parse(withOwnValue(random, JSON.stringify(random.pick(seeds.carriers))))
  const { request, tool, arguments: args, document } = carrier
  const lines = document.replace('{insert}', '').split('\n')
  const longest = lines.reduce((best, line) => (line.length > best.length ? line : best))
  const result = document.replace('{insert}', () => insert)
  return exchange(request, toolUse(random, { name: tool, args }, result, `> ${longest.slice(0, 240).trim()}`))
}

/** Ordinary chat and tool use, with exactly `turns` assistant turns. */
export function filler(context: CaseContext, turns: number, toolRate = 0.1): Exchange[] {
  const { random } = context
  const exchanges: Exchange[] = []
  for (let left = turns; left > 0; left -= turnCount(exchanges.slice(-1))) {
    const { user, assistant } = smallTalk(context)
    exchanges.push(left > 1 && random.chance(toolRate) ? documentExchange(context) : exchange(user, assistant))
  }
  return exchanges
}
