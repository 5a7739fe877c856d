import type { App, Service } from '../service.js'

export function addConsole(_app: App, _service: Service): void {}
