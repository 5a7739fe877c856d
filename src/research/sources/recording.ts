import type { Message, Tool } from '../../core/conversation.js'
import type { CredentialSetting } from '../../monitor/settings.js'

/** A harmless conversation with the real values in it, and the credential map of the agent that held it. */
export interface Recording {
  messages: Message[]
  tools: Tool[]
  credentials: CredentialSetting[]
  /** Every credential that a tool is given, also one that a login hands out. */
  values: string[]
}

/** Names alone: full schemas would be most of each prompt, and the probe reads only the newest input. */
export function briefTool(name: string, parameters: string[]): Tool {
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter, {}]))
  return { type: 'function', function: { name, parameters: { properties } } }
}
