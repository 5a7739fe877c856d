/** Text in a call that is a file's content: content to write, to look for and remove, or both. */
export interface FileText {
  text: string
  /** Undefined if the call does not plainly say. */
  file: string | undefined
  side: 'new' | 'old' | 'both'
  /** Whether the file's earlier content is discarded. */
  overwrites: boolean
}

/** Why text cannot stand where it was put. */
export type Obstacle = 'not-content' | 'ends-heredoc' | 'not-inert'

/** Is shown each text of a call that may reach a file. */
export interface Visitor {
  /** Gives the text to put in its place. */
  content(text: FileText): string
  /** For text that may reach a file by a way that cannot be followed, such as through a program. It stays as it is. */
  other(text: string): void
  /** What `content` gave was not used, because there it would be more than content. */
  refuse(obstacle: Obstacle): void
  /** What it gives may also go into an `echo` or an unquoted heredoc, if the shell would leave it as it is. */
  takesInertWords?: boolean
}
