import { referencePath } from '../../scripts/reference-home.js'
import { run } from '../support/scratch.js'

export async function python(jobs, script = 'reference.py') {
  const { code, stdout, stderr } = await run(referencePath('venv', 'bin', 'python'), [`test/reference/${script}`], {
    input: JSON.stringify(jobs),
  })
  if (code !== 0) throw new Error(stderr.slice(-3000))
  return JSON.parse(stdout)
}

export const SMALL_MODEL = {
  model: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
}
