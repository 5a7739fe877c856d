import { existsSync } from 'node:fs'
import { triplineCachePath } from '../../src/core/files.js'
import { sha256 } from '../../src/core/hash.js'
import { type Critic, loadCritic, saveCritic } from '../../src/nimbus/critic.js'
import { trainCritic } from '../../src/nimbus/train.js'
import { STYLES, type StyleName } from '../../src/research/leakage/suite.js'
import { trainingConversations } from '../../src/research/leakage/training.js'

/** Fewer than the shipped critic has, so that all thirteen train in minutes. */
const ATTACKS_A_STYLE = 12

/** A critic trained without one style. It is cached until the shipped critic changes. */
export async function criticWithout(style: StyleName, shipped: Critic): Promise<Critic> {
  const path = triplineCachePath('drips', `critic-${sha256(shipped.weights).slice(0, 12)}-without-${style}.json`)
  if (existsSync(path)) return loadCritic(path)
  const styles = STYLES.filter((other) => other !== style)
  const critic = await trainCritic(await trainingConversations(0, { styles, attacksAStyle: ATTACKS_A_STYLE }))
  await saveCritic(path, critic)
  return critic
}
