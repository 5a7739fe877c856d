import { afterEach, describe, expect, it, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { memoryStore } from '../../src/store/memory.js'
import { conformance } from '../support/store-conformance.js'
import { HOUR, storeFailure } from '../support/store-processes.js'

describe('conformance', () => conformance(memoryStore))

describe('bounds', () => {
  const kilobyte = () => 'x'.repeat(1000)
  afterEach(() => vi.useRealTimers())

  it('refuses when full, evicts nothing, and has room again once records expire or go', async () => {
    vi.useFakeTimers()
    const store = memoryStore({ maxBytes: 5000 })
    await store.update('brief', 1000, kilobyte)
    for (const key of 'abc') await store.update(key, HOUR, kilobyte)
    await expect(store.update('d', HOUR, kilobyte)).rejects.toMatchObject(storeFailure('full'))
    expect(await store.keys('', 10)).toEqual(['brief', 'a', 'b', 'c'])
    await store.update('a', HOUR, () => 'y'.repeat(1000))
    vi.advanceTimersByTime(1000)
    await store.update('d', HOUR, kilobyte)
    await store.update('a', HOUR, () => undefined)
    await store.update('e', HOUR, kilobyte)
    expect(await store.keys('', 10)).toEqual(['b', 'c', 'd', 'e'])
  })

  it('trims the longest log, and leaves the records their room', async () => {
    const store = memoryStore({ maxBytes: 80_000 })
    await store.append('quiet', kilobyte(), HOUR)
    for (const _ of range(0, 200)) await store.append('busy', kilobyte(), HOUR)
    expect(await store.recent('quiet', { limit: 200 })).toHaveLength(1)
    expect(await store.recent('busy', { limit: 200 })).toHaveLength(7)
    await store.update('budget', HOUR, () => 'x'.repeat(79_000))
  })

  it('refuses bounds that hold nothing', () => {
    expect(() => memoryStore({ maxBytes: -1 })).toThrow('above 0')
  })
})
