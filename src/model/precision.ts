export const PRECISIONS = ['fp32', 'fp16', 'int8', 'int4'] as const
export type Precision = (typeof PRECISIONS)[number]

export const DEVICES = ['auto', 'cpu', 'cuda', 'webgpu'] as const
export type Device = (typeof DEVICES)[number]
export type Provider = Exclude<Device, 'auto'>
