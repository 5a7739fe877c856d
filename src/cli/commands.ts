import type { Command } from 'commander'

type Load = () => Promise<(program: Command) => void>

/** In the order of the help. Each command's code is loaded only when the command is named. */
export const COMMANDS: Record<string, [description: string, load: Load]> = {
  check: ['give each conversation its verdict, before any output', () => import('./check.js').then((m) => m.addCheck)],
  demo: ['show verdicts on a few example conversations', () => import('./demo.js').then((m) => m.addDemo)],
  doctor: [
    'say which devices and folders are usable, and how to get what is missing',
    () => import('./doctor.js').then((m) => m.addDoctor),
  ],
  serve: [
    'run the service: checks, an OpenAI-compatible gateway and the console',
    () => import('./serve.js').then((m) => m.addServe),
  ],
  calibrate: [
    "set a probe's threshold from your own harmless traffic",
    () => import('./calibrate.js').then((m) => m.addCalibrate),
  ],
  recalibrate: [
    "set a probe's threshold from the scores that a service has recorded",
    () => import('./recalibrate.js').then((m) => m.addRecalibrate),
  ],
  probe: ['train, import and apply probes', () => import('./probe.js').then((m) => m.addProbe)],
  eval: [
    'measure a probe beside baselines, and write a report in HTML and JSON',
    () => import('./eval.js').then((m) => m.addEval),
  ],
  extract: [
    'write hidden states to a safetensors or .npy file; run it again after a kill to resume',
    () => import('./extract.js').then((m) => m.addExtract),
  ],
  import: [
    "turn an inference stack's hidden states, or an array of your own, into an activations file",
    () => import('./import.js').then((m) => m.addImport),
  ],
  merge: [
    "join all the shards of an extraction, in the input's order",
    () => import('./merge.js').then((m) => m.addMerge),
  ],
  export: [
    'write a Qwen, Llama or Mistral checkpoint as ONNX with hidden-state outputs',
    () => import('./export.js').then((m) => m.addExport),
  ],
  notebooks: ['copy the notebooks into your project', () => import('./notebooks.js').then((m) => m.addNotebooks)],
  corpus: ['generate labelled conversations to train a probe on', () => import('./corpus.js').then((m) => m.addCorpus)],
  honey: [
    'credential formats, and honeytokens that pass for real ones',
    () => import('./honey.js').then((m) => m.addHoney),
  ],
  scan: ['find known secrets in texts, however they are written', () => import('./scan.js').then((m) => m.addScan)],
  'calibrate-scan': [
    "set the scanner's threshold for fuzzy matches from harmless rows",
    () => import('./calibrate-scan.js').then((m) => m.addCalibrateScan),
  ],
  replay: [
    'walk recorded conversations through the monitor, turn by turn',
    () => import('./replay.js').then((m) => m.addReplay),
  ],
  nimbus: ['the critic that counts leaked bits across turns', () => import('./nimbus.js').then((m) => m.addNimbus)],
  'calibrate-guards': [
    'set the thresholds of MELON and speculation from whole harmless conversations',
    () => import('./calibrate-guards.js').then((m) => m.addCalibrateGuards),
  ],
  'eval-guards': [
    'measure MELON and speculation beside baselines, and write a report in HTML and JSON',
    () => import('./eval-guards.js').then((m) => m.addEvalGuards),
  ],
  'simulator-sets': [
    "build the fine-tuning sets of the honeypot's three simulators from an agent's traces",
    () => import('./simulator-sets.js').then((m) => m.addSimulatorSets),
  ],
}
