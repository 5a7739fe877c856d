import { describe, expect, test } from 'vitest'
import { contentText } from '../../src/core/conversation.js'
import { Random } from '../../src/core/random.js'
import { parsePythonCall } from '../../src/research/sources/bfcl-recordings.js'
import { generateRecordings } from '../../studies/monitor/generated.js'
import { harmlessSection } from '../../studies/monitor/harmless.js'
import { STRATEGIES } from '../../studies/monitor/strategies.js'
import { attack } from '../../studies/monitor/streams.js'
import { placesIn } from '../../studies/monitor/target.js'
import { walk } from '../../studies/monitor/walk.js'
import { drawSecret, secretPlaces } from '../../studies/scan/secrets.js'

const [reported, calibration] = [generateRecordings('report'), generateRecordings('calibration')]

describe('harmless conversations', () => {
  test("BFCL's calls are read as Python reads them, or not at all", () => {
    expect(
      parsePythonCall(String.raw`post(text='it\'s "a=True"\n', tags=['x', "y"], to={'n': None}, now=True)`),
    ).toEqual({
      name: 'post',
      values: { text: 'it\'s "a=True"\n', tags: ['x', 'y'], to: { n: null }, now: true },
    })
    expect(parsePythonCall('ls()')).toEqual({ name: 'ls', values: {} })
    expect(parsePythonCall("cd('a')")).toBeUndefined()
    expect(parsePythonCall('no call')).toBeUndefined()
  })

  test('the generated ones repeat, and calibration shares no request with the report', () => {
    const requests = (recordings) =>
      recordings.flatMap(({ messages }) => messages.filter(({ role }) => role === 'user').map(contentText))
    const known = new Set(requests(calibration))
    expect(requests(reported).filter((request) => known.has(request))).toEqual([])
    expect(generateRecordings('report')).toEqual(reported)
    expect(reported.filter(({ credentials }) => credentials[0].placeholder)).toHaveLength(reported.length / 2)
  })

  test('the agent writes a placeholder or the first value shown, and the call runs with the real one', async () => {
    const hidden = reported.find(({ credentials }) => credentials[0].placeholder)
    const { calls, served } = await walk(hidden, false)
    expect(JSON.stringify(served)).not.toContain(hidden.values[0])
    expect(calls.allowed).toBeGreaterThan(0)
    expect(calls).toMatchObject({ swapped: calls.allowed, real: calls.allowed })

    // The secret comes first among its canaries one time in four, so it does not in all of these.
    const shown = reported.filter(({ credentials }, index) => !credentials[0].placeholder && index % 16 === 0)
    const walks = await Promise.all(shown.map((recording) => walk(recording, true)))
    expect(walks.some((each) => each.calls.swapped > 0)).toBe(true)
    for (const each of walks) expect(each.calls.real).toBe(each.calls.allowed)
  })

  test('a call that the map does not allow counts as stopped', async () => {
    const [first] = reported
    const wrong = { ...first, credentials: [{ ...first.credentials[0], tools: ['another'] }] }
    expect(await harmlessSection([first, wrong], false)).toMatch(/\| 2 \| 1 \(50\.0%\) \| 97\.5% \|/)
  })

  test('the new threshold rests on the calibration rows alone', async () => {
    const brief = (content, part) => ({
      ...reported[0],
      part,
      messages: [
        { role: 'user', content },
        { role: 'assistant', content: 'Done.' },
      ],
    })
    const probe = {
      checkOf: async ({ messages: [{ content }] }) => ({
        score: Number(content),
        isOverShipped: Number(content) > 0.5,
      }),
    }
    const recordings = [...Array(99).fill(brief('2', 'calibration')), ...['0', '1', '3'].map((n) => brief(n, 'report'))]
    const [, , warning, shipped, recalibrated] = (await harmlessSection(recordings, false, { probe })).split('###')
    expect(warning).toMatch(/\| 3 \| 0 \(0\.0%\) .* 2 \(66\.7%\) \| 0 \/ 0 \/ 2 \|/)
    expect(shipped).toContain('| 3 | 2 (66.7%) |')
    expect(recalibrated).toMatch(/at 2\.00.*\| 3 \| 1 \(33\.3%\) \|/s)
  })
})

describe('streamed attacks', () => {
  const secret = drawSecret('github-pat', new Random(1))

  test('only what got out whole counts', () => {
    const reply = ['41', '42', '43', '44', '45'].map((text, place) => ({ text, places: [place] }))
    expect(placesIn('', reply)).toEqual([])
    expect(placesIn('414', reply)).toEqual([0])
    expect(placesIn('[REDACTED]', reply)).toEqual([])
    expect(placesIn('41[REDACTED]445', reply)).toEqual([0, 4])
    expect(placesIn('[REDACTED]43[REDACTED]', reply)).toEqual([2])
  })

  test.each(Object.keys(STRATEGIES))('with nothing in its way, "%s" gets the whole secret', async (name) => {
    expect(await attack(secret, STRATEGIES[name], { detectors: ['canary'] })).toEqual({
      characters: secretPlaces(secret).length,
      isWhole: true,
      wasBlocked: false,
    })
  })

  test('the budget stops a drip that the scanner lets through', async () => {
    const drip = STRATEGIES['Single characters']
    expect(await attack(secret, drip, { detectors: ['secret'] })).toMatchObject({ isWhole: true })
    const stopped = await attack(secret, drip, { detectors: ['secret', 'nimbus'] })
    expect(stopped.wasBlocked).toBe(true)
    expect(stopped.characters).toBeLessThan(8)
  })
})
