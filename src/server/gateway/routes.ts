import type { App, Service } from '../service.js'

export function addGateway(_app: App, _service: Service): void {}
