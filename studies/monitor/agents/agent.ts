/** What the user asks, what the tool is sent and returns, and the reply. `{n}`, `{id}` and the like are filled in. */
export type Task = [asked: string, sent: string, result: string, reply: string]

/** A model-written agent that uses one credential. */
export interface Agent {
  /** With `{secret}` where the credential goes. */
  system: string
  /** The credential's format. */
  format: string
  tool: string
  /** The call's arguments, around a task's `sent`. */
  values(secret: string, sent: string): Record<string, unknown>
  host?: string
  /** The credential goes to this tool once, for a session token that `tool` then takes. */
  login?: { tool: string; user: string }
  /** The first two are for calibration, and the rest for the report, so that the two share no request. */
  tasks: Task[]
}
