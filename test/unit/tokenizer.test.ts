import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Tokenizer } from '../../src/model/prompt/tokenizer.js'
import { tinyTokenizer } from '../support/tiny-model.js'

const tokenizer = new Tokenizer({ tokenizerJson: JSON.stringify(tinyTokenizer()), config: {} })

test('a boundary falls where the tokens themselves put it, whatever special tokens come before', () => {
  const piece = fc.constantFrom('<|im_start|>', '<|im_end|>', ' the', 'he', '.\n', '\n', 'a', '<|im_')
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 14 }), (pieces) => {
    const text = pieces.join('')
    const ids = tokenizer.encode(text)
    const ends = ids.map((_, index) => tokenizer.decode(ids.slice(0, index + 1)).length)
    for (let offset = 0; offset <= text.length; offset++) {
      const before = ends.filter((end) => end <= offset).length
      const covering = [0, ...ends].findIndex((end) => end >= offset)
      expect(tokenizer.boundary(text, ids, offset)).toEqual({ before, covering })
    }
  })
  fc.assert(property, { seed: 0, numRuns: 60 })
})
