import type { App, Service } from '../service.js'

export function addLiteLlm(_app: App, _service: Service): void {}
