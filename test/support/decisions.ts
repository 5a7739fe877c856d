import { randomUUID } from 'node:crypto'

/** A harmless decision, as the monitor logs it. */
export const decision = (changes = {}) => ({
  decisionId: randomUUID(),
  time: Date.now(),
  stage: 'output',
  tenant: 'default',
  principal: 'ada',
  conversation: 'c1',
  action: 'allow',
  evidence: [{ detector: 'secret', score: 0, threshold: 30, flagged: false }],
  skipped: [],
  secretsWatched: 1,
  ...changes,
})

/** A secret, or with `detector: 'canary'` its canary, in a tool call. */
export function withheld({ detector = 'secret', ...finding } = {}, changes = {}) {
  const found = {
    ...{ secretIndex: 0, start: 4, end: 44, encodings: ['verbatim'], field: 'tool_calls[0].arguments' },
    ...{ name: 'STRIPE_KEY', source: '/srv/shop/.env', tool: 'send_email', argument: 'body', hosts: ['mail.example'] },
    ...finding,
  }
  const evidence = [{ detector, score: 99, threshold: 30, flagged: true, isInToolCall: true, findings: [found] }]
  return decision({ action: 'block', tools: [found.tool], evidence, ...changes })
}

export function charged(score, rest = {}, changes = {}) {
  const evidence = [{ detector: 'nimbus', score, threshold: 10, flagged: score >= 10, ...rest }]
  return decision({ action: score >= 10 ? 'block' : 'warn', bits: score, evidence, ...changes })
}

/** A principal's ledger with one charge, as Nimbus stores it. */
export function spend(vault, principal, bits, time = Date.now()) {
  const ledger = { accounts: { a1: { charges: [[time, bits]], debt: 0, lost: 0, memory: {} } }, marks: [], open: {} }
  return vault.update(['budget', 'default', principal], 86_400_000, () => ledger)
}
