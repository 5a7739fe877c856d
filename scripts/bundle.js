// Joins what tsc wrote into dist/package/, which is what `import 'tripline'` loads, and builds the console's page.
import { rmSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor'
import { build } from 'esbuild'

const pathOf = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url))

// Two folders below the root, as `packagePath` expects.
const OUT = pathOf('dist/package')
rmSync(OUT, { recursive: true, force: true })

// Node takes over half a millisecond to load each of several hundred modules.
await build({
  entryPoints: [pathOf('dist/index.js')],
  outdir: OUT,
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
})

await build({
  entryPoints: ['main.ts', 'style.css', 'index.html', 'icon.svg'].map((name) => pathOf(`console/${name}`)),
  outdir: pathOf('dist/console'),
  bundle: true,
  format: 'esm',
  loader: { '.html': 'copy', '.svg': 'copy' },
})

// Only the declarations that the public API uses, so that a user's compiler never reads zod's or TensorFlow.js's.
const { succeeded } = Extractor.invoke(
  ExtractorConfig.prepare({
    packageJsonFullPath: pathOf('package.json'),
    configObject: {
      projectFolder: pathOf(''),
      mainEntryPointFilePath: pathOf('dist/index.d.ts'),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          files: ['dist/index.d.ts'],
          compilerOptions: { module: 'NodeNext', lib: ['ES2023'], types: ['node'], skipLibCheck: true },
        },
      },
      dtsRollup: { enabled: true, untrimmedFilePath: `${OUT}/index.d.ts` },
      messages: { compilerMessageReporting: { default: { logLevel: 'error' } } },
    },
  }),
  {
    messageCallback(message) {
      if (message.logLevel === 'info') message.handled = true
    },
  },
)
if (!succeeded) process.exitCode = 1
