import { defineConfig } from 'vitest/config'

const suite = (name: string, testTimeout: number) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout,
    hookTimeout: testTimeout,
    setupFiles: ['test/support/setup.ts'],
  },
})

export default defineConfig({
  test: {
    // Each file starts ONNX Runtime threads of its own.
    maxWorkers: 2,
    projects: [
      suite('unit', 180_000),
      suite('reference', 600_000),
      suite('notebooks', 600_000),
      suite('gpu', 600_000),
      suite('kernels', 60_000),
    ],
  },
})
