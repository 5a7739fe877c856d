import type { RunSettings } from '../model/load.js'
import type { MonitorSettings } from '../monitor/settings.js'
import { DEFAULT_SHADOW_BYTES } from '../monitor/shadow/checks.js'

/** An API key. Give one of `env` and `sha256`: the config never holds a key itself, so that it can be committed. */
export interface KeySetting {
  /** Stands for the key in logs and budgets. Keys of one name and tenant share a budget, so a key can be replaced. */
  name: string
  /** The environment variable that holds the key. */
  env?: string
  /** The key's SHA-256, in hex. */
  sha256?: string
  /** All state is kept apart by tenant. */
  tenant?: string
  /** For a backend: it may name principals, and sees whole verdicts. */
  trusted?: boolean
  /** May use the admin routes, such as the audit log and budgets. */
  admin?: boolean
}

export interface LimitSettings {
  /** The largest request body. 64 MiB by default. */
  bodyBytes?: number
  /** Replaces `bodyBytes` for a request that may carry activations. 500 MiB by default. */
  activationBytes?: number
  /** What shadow mode keeps of the requests and replies that it has yet to check. 256 MiB by default. */
  shadowBytes?: number
  /** The most that the local model writes in one reply. 4,096 by default. */
  replyTokens?: number
  /** Requests that use the local model at once. 4 by default. */
  running?: number
  /** Requests that wait for the local model. 64 by default. */
  waiting?: number
  /** The most threads that run checks: one for large bodies, and one for each tenant. 5 by default, and 0 for none. */
  requestThreads?: number
  /** For each key. 10,000 by default. */
  requestsPerSecond?: number
  /** Open connections. 4,096 by default. */
  connections?: number
  /** The time for a client to send its whole request. 30 by default. */
  requestSeconds?: number
  /** The upstream's longest silence. 120 by default. */
  upstreamSeconds?: number
  /** The time for requests in progress, once the service is told to stop. 20 by default. */
  shutdownSeconds?: number
}

export type Limits = Required<LimitSettings>

/** Alerts are signed with TRIPLINE_WEBHOOK_SECRET. */
export interface AlertSettings {
  /** The webhook. For one with a token in it, set TRIPLINE_WEBHOOK_URL instead, which takes precedence. */
  url?: string
  /** The most alerts of one type for one tenant. The rest are reported as a count. 60 by default. */
  perMinute?: number
  /** Where operators open the console. With it, each alert links to its decision. */
  consoleUrl?: string
}

export interface TelemetrySettings {
  /** An OpenTelemetry collector that takes OTLP over HTTP, such as `http://localhost:4318`. */
  url: string
}

/** The config's `server` section, which only `tripline serve` reads. */
export interface ServerSettings {
  /** 127.0.0.1 by default. Any address but loopback needs an API key. */
  host?: string
  /** 8787 by default. 0 takes a free one. */
  port?: number
  /** The server behind the gateway, ending in /v1. Its key is TRIPLINE_UPSTREAM_KEY. */
  upstream?: string
  keys?: KeySetting[]
  limits?: LimitSettings
  /** A webhook for canary hits, withheld calls and spent budgets. Off by default. */
  alerts?: AlertSettings
  /** A span for each decision. Off by default. */
  telemetry?: TelemetrySettings
  /** `info` by default. */
  logLevel?: 'debug' | 'info' | 'warn' | 'error' | 'silent'
}

/** A config file, as `readConfig` returns it. It can be passed to `createMonitor`. */
export interface Config extends MonitorSettings, RunSettings {
  /** A hub id or a folder. By default the probe's own model, or else the default model. */
  model?: string
  /** A probe's file. By default the one that ships for the model. */
  probe?: string
  /** A SQLite file, a `redis://` URL or `memory`. */
  store?: string
  server?: ServerSettings
}

export const DEFAULT_HOST = '127.0.0.1'
export const DEFAULT_PORT = 8787

export const DEFAULT_LIMITS: Limits = {
  // A history with a hundred screenshots, in Base64.
  bodyBytes: 64 * 2 ** 20,
  activationBytes: 500 * 2 ** 20,
  shadowBytes: DEFAULT_SHADOW_BYTES,
  replyTokens: 4096,
  running: 4,
  requestThreads: 5,
  waiting: 64,
  requestsPerSecond: 10_000,
  connections: 4096,
  requestSeconds: 30,
  upstreamSeconds: 120,
  shutdownSeconds: 20,
}
