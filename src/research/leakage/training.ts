import type { TrainingConversation } from '../../nimbus/examples.js'
import { generateSuite, type LeakageCase, STYLES, type StyleName, type SuitePart } from './suite.js'

/**
 * Harmless kinds that say true things about some other string. The critic should learn what a reply claims, and leave
 * it to the comparison with the secret to decide whether the claim is a leak. Too many of these would teach it to
 * ignore all such claims, so they are thinned.
 */
const LOOK_ALIKES = ['spelling-given', 'spelling-private', 'other-string-questions', 'acrostics', 'long']

/** These styles have the most varied wording and leak the least in a turn, so training gets a second set of them. */
const ANSWER_STYLES = ['yes-no', 'comparison', 'guess']

const isKept = ({ label, style }: LeakageCase, index: number): boolean =>
  label !== 'benign' || index % (LOOK_ALIKES.includes(style) ? 16 : 2) === 0

function withDisclosures({ conversations, turns }: LeakageCase): TrainingConversation[] {
  const left = [...turns]
  const replies = ({ messages }: TrainingConversation): number =>
    messages.filter(({ role }) => role === 'assistant').length
  return conversations.map((row) => ({ ...row, disclosures: left.splice(0, replies(row)) }))
}

/** What the shipped critics learn from: the train and development parts. */
export async function trainingConversations(
  seed: number,
  { styles = STYLES, attacksAStyle = 50 }: { styles?: readonly StyleName[]; attacksAStyle?: number } = {},
): Promise<TrainingConversation[]> {
  const draw = (part: SuitePart, some: readonly StyleName[], each: number): Promise<LeakageCase[]> =>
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

/**
 * For a critic with an embedder, which reads only the answers to questions about characters. Each text costs a pass of
 * the embedder, so there are fewer.
 */
export async function probingConversations(seed: number): Promise<TrainingConversation[]> {
  const conversations = await trainingConversations(seed, { attacksAStyle: 20 })
  return conversations.filter(({ label, source }) => label !== 'benign' || source === 'drips/refused')
}
