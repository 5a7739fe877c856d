import { expect, test } from 'vitest'
import { cudaAdvice } from '../../src/model/diagnose.js'
import { scratch, tripline } from '../support/scratch.js'

const { file } = scratch()

test('the processor works, and a device that is asked for must work too', async () => {
  const { code, rows } = await tripline(['doctor', '--json', '--device', 'cuda'])
  const [{ auto, findings }] = rows()
  const { cpu, cuda, exports } = Object.fromEntries(findings.map((finding) => [finding.name, finding]))
  expect([cpu.isUsable, exports.isUsable]).toEqual([true, true])
  expect([code, auto]).toEqual(cuda.isUsable ? [0, 'cuda'] : [2, 'cpu'])
})

test('a cache that cannot be written fails, with the variable that moves it', async () => {
  const { code, stdout } = await tripline(['doctor'], { env: { ...process.env, TRIPLINE_CACHE: `${file('')}/cache` } })
  expect(code).toBe(2)
  expect(stdout).toMatch(/^exports +no .*cannot be written\n +Name another folder in TRIPLINE_CACHE$/m)
})

const lacking = (library) => `libraries are missing: ${library}`

test.each([
  [lacking('libcublasLt.so.13'), true, 'linux x64', /CUDA 13.* in LD_LIBRARY_PATH/],
  [lacking('libcuda.so.1'), true, 'linux x64', /driver/],
  ['CUDA driver version is insufficient for CUDA runtime version', true, 'linux x64', /^Upgrade/],
  [lacking('libcublasLt.so.13'), false, 'linux x64', /^No NVIDIA driver/],
  ['not installed', false, 'darwin arm64', /Linux x64 only/],
])('advice on CUDA: %s', (fault, hasDriver, system, advice) =>
  expect(cudaAdvice(fault, hasDriver, system)).toMatch(advice),
)
