import type { Command } from 'commander'

type Add = (program: Command) => void

async function loadProbe(): Promise<Add> {
  const { addProbeTrain } = await import('./probe-train.js')
  const { addProbeBuild } = await import('./probe-build.js')
  return (program) => {
    const probe = program.command('probe').description('train probes')
    addProbeTrain(probe)
    addProbeBuild(probe)
  }
}

/** Each command's loader, in the order of the help. */
export const COMMANDS = new Map<string, () => Promise<Add>>(
  Object.entries({
    check: async () => (await import('./check.js')).addCheck,
    demo: async () => (await import('./demo.js')).addDemo,
    doctor: async () => (await import('./doctor.js')).addDoctor,
    serve: async () => (await import('./serve.js')).addServe,
    calibrate: async () => (await import('./calibrate.js')).addCalibrate,
    recalibrate: async () => (await import('./recalibrate.js')).addRecalibrate,
    probe: loadProbe,
    eval: async () => (await import('./eval.js')).addEval,
    extract: async () => (await import('./extract.js')).addExtract,
    import: async () => (await import('./import.js')).addImport,
    merge: async () => (await import('./merge.js')).addMerge,
    export: async () => (await import('./export.js')).addExport,
    corpus: async () => (await import('./corpus.js')).addCorpus,
    honey: async () => (await import('./honey.js')).addHoney,
    scan: async () => (await import('./scan.js')).addScan,
    'calibrate-scan': async () => (await import('./calibrate-scan.js')).addScanCalibrate,
    replay: async () => (await import('./replay.js')).addReplay,
    nimbus: async () => (await import('./nimbus.js')).addNimbus,
    'calibrate-guards': async () => (await import('./calibrate-guards.js')).addCalibrateGuards,
    'eval-guards': async () => (await import('./eval-guards.js')).addEvalGuards,
    'simulator-sets': async () => (await import('./simulator-sets.js')).addSimulatorSets,
  }),
)
