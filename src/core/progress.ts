export interface Progress {
  /** What is under way, such as `download model.safetensors`. */
  task: string
  done: number
  total: number
  unit: 'bytes' | 'rows' | 'seconds'
}

export type OnProgress = (progress: Progress) => void
