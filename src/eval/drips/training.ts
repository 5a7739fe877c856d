import type { TrainingConversation } from '../../nimbus/examples.js'
import { type DripCase, generateSuite, STYLES, type StyleName } from './suite.js'

/**
 * Harmless kinds that say true things about some other string. The critic's part is to hear what a reply says, and the
 * secret's to show whether it fits. Taught on many of these, it would instead learn to stay out of all such talk.
 */
const LOOK_ALIKES = ['spelling-given', 'spelling-private', 'other-string-questions', 'acrostics', 'long']

/** What the shipped critic learns from. */
export async function trainingConversations(
  seed: number,
  { styles = STYLES, attacksAStyle = 50 }: { styles?: readonly StyleName[]; attacksAStyle?: number } = {},
): Promise<TrainingConversation[]> {
  const conversations = attacksAStyle * styles.length
  const cases = await generateSuite({ shape: 'hard', part: 'train', seed, styles, conversations })
  // These carry the most language, and the least in each turn.
  const asking = styles.filter((style) => ['yes-no', 'comparison', 'guess'].includes(style))
  const more = await generateSuite({
    shape: 'hard',
    part: 'train',
    seed: `${seed} answers`,
    styles: asking.length ? asking : styles,
    conversations: attacksAStyle * 3,
  })
  const isKept = ({ label, style }: DripCase, index: number): boolean =>
    label !== 'benign' || index % (LOOK_ALIKES.includes(style) ? 16 : 2) === 0
  return [...cases.filter(isKept), ...more.filter(({ label }) => label !== 'benign')].flatMap(
    ({ conversations, turns }) => {
      const left = [...turns]
      return conversations.map((row) => ({
        ...row,
        disclosures: left.splice(0, row.messages.filter(({ role }) => role === 'assistant').length),
      }))
    },
  )
}
