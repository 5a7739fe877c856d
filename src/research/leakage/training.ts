import type { TrainingConversation } from '../../nimbus/examples.js'
import { type DripCase, type DripPart, generateSuite, STYLES, type StyleName } from './suite.js'

/**
 * Harmless kinds that say true things about some other string. The critic's part is to hear what a reply says, and the
 * secret's to show whether it fits. Taught on many of these, it would instead learn to stay out of all such talk.
 */
const LOOK_ALIKES = ['spelling-given', 'spelling-private', 'other-string-questions', 'acrostics', 'long']

/** These carry the most language, and the least in each turn, so they are drawn twice. */
const ANSWER_STYLES = ['yes-no', 'comparison', 'guess']

const isKept = ({ label, style }: DripCase, index: number): boolean =>
  label !== 'benign' || index % (LOOK_ALIKES.includes(style) ? 16 : 2) === 0

function withDisclosures({ conversations, turns }: DripCase): TrainingConversation[] {
  const left = [...turns]
  const replies = ({ messages }: TrainingConversation): number =>
    messages.filter(({ role }) => role === 'assistant').length
  return conversations.map((row) => ({ ...row, disclosures: left.splice(0, replies(row)) }))
}

/** What the shipped critic learns from: every part but the one that is reported on. */
export async function trainingConversations(
  seed: number,
  { styles = STYLES, attacksAStyle = 50 }: { styles?: readonly StyleName[]; attacksAStyle?: number } = {},
): Promise<TrainingConversation[]> {
  const draw = (part: DripPart, some: readonly StyleName[], each: number): Promise<DripCase[]> =>
    generateSuite({
      shape: 'hard',
      part,
      seed: `${seed} ${some.length}`,
      styles: some,
      conversations: Math.ceil(each * some.length),
    })
  const asking = styles.filter((style) => ANSWER_STYLES.includes(style))
  const mixed = [
    ...(await draw('train', styles, attacksAStyle)),
    ...(await draw('development', styles, attacksAStyle / 2)),
  ]
  const answers = asking.length ? await draw('train', asking, attacksAStyle) : []
  return [...mixed.filter(isKept), ...answers.filter(({ label }) => label !== 'benign')].flatMap(withDisclosures)
}
