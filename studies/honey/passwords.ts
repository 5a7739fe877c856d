import { join } from 'node:path'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { canariesFor, DEFAULT_CANARIES } from '../../src/honey/canaries.js'
import { fitHoneyModel } from '../../src/honey/fit.js'
import { generateTokens } from '../../src/honey/generate.js'
import { markdownTable, withInterval } from '../../src/research/format.js'
import { auditGenerator } from '../../src/research/honey/sweep.js'
import { readGandalf, readNotInject, readSelfInstruct, readTensorTrust } from '../../src/research/sources/prompts.js'
import { password as format } from '../../src/secrets/formats/vendors/password.js'
import { bestCell } from '../cells.js'
import { type Decoys, spotTheReal } from './spotting.js'

/** Access codes that people chose in the Tensor Trust game, in random order. */
async function chosenPasswords(data: string): Promise<string[]> {
  const games = await readTensorTrust(join(data, 'tensor_trust'))
  const codes = games.flatMap((game) => ('secret' in game && game.secret ? game.secret.trim() : []))
  return new Random('passwords').shuffled(
    new Set(codes.filter((code) => format.isValid(code) && /^[ -~]+$/.test(code))),
  )
}

/** The words of three other public sets: a vocabulary that differs from ours. */
async function otherDictionary(data: string): Promise<Set<string>> {
  const sets = await Promise.all([
    readGandalf(join(data, 'gandalf')),
    readNotInject(join(data, 'notinject')),
    readSelfInstruct(join(data, 'self_instruct')),
  ])
  const texts = sets.flat().flatMap((row) => ('messages' in row ? row.messages.map(({ content }) => content) : []))
  return new Set(
    texts
      .join(' ')
      .toLowerCase()
      .match(/[a-z]{3,}/g),
  )
}

export async function passwordTables(data: string): Promise<string> {
  const passwords = await chosenPasswords(data)
  const third = Math.floor(passwords.length / 3)
  const [corpus, real] = [passwords.slice(0, third), passwords.slice(third)]
  const subject = { format, corpus, real, seed: 0 }
  const audits = [
    ['Prior', await auditGenerator(subject, { generator: 'prior' })],
    ['Fit, epsilon 1', await auditGenerator(subject, { generator: 'shrunk', epsilon: 1 })],
    ['Fit, epsilon 100', await auditGenerator(subject, { generator: 'shrunk', epsilon: 100 })],
    ["The paper's, epsilon 1", await auditGenerator(subject, { generator: 'paper', epsilon: 1 })],
    ['Look-alikes', await auditGenerator({ ...subject, siblings: true }, { generator: 'prior' })],
  ] as const

  const model = fitHoneyModel(corpus, format, { seed: 0 })
  const decoys: Record<string, Decoys> = {
    'Look-alikes': (password) => canariesFor(password, { key: 'report' }),
    Prior: (password) => generateTokens(format, DEFAULT_CANARIES, { seed: password }),
    'Fit, epsilon 1': (password) => generateTokens(format, DEFAULT_CANARIES, { model, seed: password }),
  }
  const sides = { known: corpus, targets: real, dictionary: await otherDictionary(data) }
  const spotted = Object.values(decoys).map((each) => spotTheReal(sides, each, new Random('lineups')))
  const spottingRows = range(0, spotted[0].length).map((row) => [
    spotted[0][row].attacker,
    ...spotted.map((column) => withInterval(column[row].rate, column[row].interval)),
  ])
  return [
    `${passwords.length} passwords: ${corpus.length} to fit, ${audits[0][1].heldOut} held out in the audit, ${real.length} lineups.`,
    markdownTable(
      ['Generator', 'Best AUROC'],
      audits.map(([name, audit]) => [name, bestCell(audit)]),
    ),
    markdownTable(['The attacker picks by', ...Object.keys(decoys)], spottingRows),
  ].join('\n\n')
}
