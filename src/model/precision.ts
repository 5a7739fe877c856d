export const PRECISIONS = ['fp32', 'fp16', 'int8', 'int4'] as const satisfies Precision[]
export type Precision = 'fp32' | 'fp16' | 'int8' | 'int4'

export const DEVICES = ['auto', 'cpu', 'cuda', 'webgpu'] as const satisfies Device[]
export type Device = 'auto' | 'cpu' | 'cuda' | 'webgpu'
export type Provider = Exclude<Device, 'auto'>
