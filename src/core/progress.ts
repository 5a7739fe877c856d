export interface Progress {
  /** What is under way, such as `download model.safetensors`. */
  task: string
  done: number
  total: number
  unit: 'bytes' | 'rows'
}

export type OnProgress = (progress: Progress) => void
