import { expect, test, vi } from 'vitest'
import { onProgress, timeLeft } from '../../src/cli/terminal.js'

test('the time left is in a unit that suits it', () => {
  expect([45, 119, 9000, 400_000].map(timeLeft)).toEqual([
    ', 45 s left',
    ', 2 min left',
    ', 2.5 h left',
    ', 111.1 h left',
  ])
})

test('a task with no rate gives no time left', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  onProgress({ task: 'train', done: 75, total: 75, unit: 'rows' })
  const written = write.mock.calls.map(([text]) => text).join('')
  write.mockRestore()
  expect(written).toContain('75/75 rows')
  expect(written).not.toContain('left')
})
