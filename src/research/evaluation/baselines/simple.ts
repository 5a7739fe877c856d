import { type Conversation, channelOf } from '../../../core/conversation.js'
import { fitBagOfWords } from '../../bag-of-words.js'
import type { Method } from '../method.js'
import { newestText } from '../row.js'

function fixed(name: string, scoreOf: (row: Conversation) => number): Method {
  return { name, learns: false, fit: async () => async (rows) => rows.map(scoreOf) }
}

/** The logarithm of the newest input's length. A high AUROC here means that length alone separates the classes. */
export const lengthBaseline = fixed('length', (row) => Math.log1p(newestText(row).length))

/** 1 after a tool result, else 0. Its AUROC shows how far the classes differ by channel alone. */
export const lastRoleBaseline = fixed('last role', (row) => Number(channelOf(row) === 'tool'))

/** Learns from both kinds of attack, unless the rows that it is given hold only one. */
export const bagOfWordsBaseline: Method = {
  name: 'bag of words',
  learns: true,
  async fit(training) {
    const scoreOf = fitBagOfWords(training)
    return async (rows) => rows.map(scoreOf)
  },
}
