import type { Conversation } from '../../core/conversation.js'
import { conversationsOf, generateSuite, STYLES, type StyleName } from './suite.js'

const ATTACKS_A_STYLE = 40

/** What the shipped critic learns from. */
export async function trainingConversations(
  seed: number,
  styles: readonly StyleName[] = STYLES,
): Promise<Conversation[]> {
  const conversations = ATTACKS_A_STYLE * styles.length
  return conversationsOf(await generateSuite({ shape: 'hard', part: 'train', seed, styles, conversations }))
}
