import { expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { auditTokens } from '../../src/honey/audit/audit.js'
import { canariesFor } from '../../src/honey/canaries.js'
import { generateTokens } from '../../src/honey/generate.js'
import { ISSUERS } from '../../src/research/honey/issuers.js'
import { auditGenerator } from '../../src/research/honey/sweep.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { issueSkewed, SKEWED_FORMAT } from '../../studies/honey/skewed.js'
import { spotTheReal } from '../../studies/honey/spotting.js'

const random = new Random('audit test')
const issued = (issue, count) => range(0, count).map(() => issue(random))
const aurocs = ({ distinctions }) => Object.fromEntries(distinctions.map((each) => [each.distinguisher, each.auroc]))

test("the audit passes the fit, and catches a template and the paper's table", async () => {
  const [corpus, real] = [1000, 2000].map((count) => issued(ISSUERS['github-pat'], count))
  const subject = { format: formatNamed('github-pat'), corpus, real, seed: 0 }
  const fit = await auditGenerator(subject, { generator: 'shrunk', epsilon: 1 })
  expect([fit.heldOut, fit.distinctions.length]).toEqual([1000, 5])
  expect(fit.best.auroc).toBeLessThanOrEqual(0.55)
  expect(fit.best.interval[1] - fit.best.interval[0]).toBeCloseTo(0.05, 1)
  expect(aurocs(await auditGenerator(subject, { generator: 'template' })).format).toBe(1)
  expect(aurocs(await auditGenerator(subject, { generator: 'paper', epsilon: 1 })).bigram).toBeGreaterThan(0.95)
})

test('on a skewed format the fit beats the prior, and improves with epsilon and with the corpus', async () => {
  const [corpus, real] = [10_000, 600].map((count) => issued(issueSkewed, count))
  const audit = (size, generator) =>
    auditGenerator({ format: SKEWED_FORMAT, corpus: corpus.slice(0, size), real, seed: 0 }, generator)
  const prior = aurocs(await audit(0, { generator: 'prior' }))
  for (const name of ['entropy', 'bigram', 'numeric', 'mlp']) expect(prior[name]).toBeGreaterThan(0.6)
  const best = async (size, epsilon) => (await audit(size, { generator: 'shrunk', epsilon })).best.auroc
  const small = await best(1000, 1)
  expect(small).toBeLessThan(prior.bigram - 0.05)
  expect(await best(1000, 10)).toBeLessThan(small - 0.05)
  expect(await best(10_000, 1)).toBeLessThan(small - 0.05)
})

test('too few tokens are refused', async () => {
  await expect(auditTokens({ real: ['a'], generated: ['b'] }, SKEWED_FORMAT)).rejects.toThrow('takes 40 tokens')
})

test("a password outside the public generator's words stands out among its tokens, and not among look-alikes", () => {
  const passwords = range(0, 400).map(
    () => `${random.pick(['Xanadu', 'zorblat', 'Quixote'])}${1950 + random.below(80)}`,
  )
  const sides = { known: passwords.slice(0, 200), targets: passwords.slice(200), dictionary: new Set(['xanadu']) }
  const bestRate = (decoys) => Math.max(...spotTheReal(sides, decoys, random).map(({ rate }) => rate))
  expect(bestRate((seed) => generateTokens(formatNamed('password'), 3, { seed }))).toBeGreaterThan(0.9)
  expect(bestRate((password) => canariesFor(password, { key: String(random.next()) }))).toBeLessThan(0.35)
})
