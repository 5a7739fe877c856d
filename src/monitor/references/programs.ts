// What programs do with their arguments. One that is not listed may send them to any address that it is given.

const named = (names: string): RegExp => new RegExp(`^(?:${names.replaceAll(' ', '|')})$`)

/** These run the command that follows their own options. */
export const WRAPPER = named(
  'sudo doas env nohup time timeout nice command builtin exec xargs parallel stdbuf setsid watch busybox torsocks proxychains4? npx bunx uvx dotenv',
)
export const WRAPPER_OPTION = /^-(?:[uUgnIPLske]|-user)$/
/** These do so after `run` or `exec`. */
export const RUNNER = named('uv poetry pipenv pdm bundle pnpm')

export const SHELL = named('(?:ba|da|z|k|a)?sh eval source \\.')
export const INTERPRETER = named('python[\\d.]* node(?:js)? deno bun tsx ts-node ruby perl php pwsh powershell')
export const INLINE_OPTION = /^(?:-[A-Za-z]{0,3}[ceEpr]|--eval|--print|eval|-Command)$/

/** Their output tells nothing of a file's content. */
export const SILENT = named(
  'ls stat wc test \\[ file du touch chmod chown rm mkdir which type true false : sleep (?:sha\\d*|md5)sum basename dirname realpath unset',
)
/** They print their arguments, and open no file. */
export const PRINTING = named('echo printf')
/** They reach no network, so an address among their arguments is only text. */
export const LOCAL = named(
  'cat tac head tail nl [ef]?grep rg ag sed g?awk cut tr sort uniq jq yq diff cmp comm tee base(?:32|64) basenc xxd od hexdump rev fold paste strings gzip bzip2 xz zstd tar zip 7z cp mv ln install dd find envsubst patch vim? nano less more',
)
export const COPYING = named('cp mv ln install scp rsync')
/** They take all that is in a folder. */
export const RECURSIVE = named('tar zip 7z cp scp rsync rclone aws gsutil')

export interface Client {
  /** Its options whose value is the next word. */
  valued: RegExp
  /** Which of its operands are addresses: all, the first, or those with a colon, as in `host:path`. */
  addresses: 'all' | 'first' | 'remote'
}

const CLIENTS: [RegExp, Client][] = [
  [
    named('curl'),
    {
      valued:
        /^(?:-[A-Za-z]*[AbcCdDeEFHKmoTuUwxX]|--(?:data.*|json|form.*|header|user.*|request|output|upload-file|cookie.*|referer|url.*|proxy|config|cert|key|cacert|max-time|retry|connect-.*|write-out|resolve|oauth2-bearer|netrc-file|variable|mail-.*))$/,
      addresses: 'all',
    },
  ],
  [
    named('wget'),
    { valued: /^(?:-[A-Za-z]*[OoiPUTte]|--(?:(?:post|body)-.*|header|user|password|method))$/, addresses: 'all' },
  ],
  [named('https? xh'), { valued: /^(?:-[aAo]|--auth.*)$/, addresses: 'first' }],
  [named('nc ncat netcat telnet ftp lftp tftp whois'), { valued: /^-[wpqsiec]$/, addresses: 'first' }],
  [named('dig nslookup host drill ping6? traceroute getent'), { valued: /^-[ctpWw]$/, addresses: 'all' }],
  [named('ssh sftp mosh'), { valued: /^-[bcDEeFiJLlmOopRSWw]$/, addresses: 'first' }],
  [named('scp rsync'), { valued: /^(?:-[eFiJoPS]|--(?:exclude|include|filter|rsh).*)$/, addresses: 'remote' }],
  [
    named('mailx? s-nail sendmail mutt neomutt msmtp swaks'),
    { valued: /^(?:-[aAsrf]|--from|--body)$/, addresses: 'all' },
  ],
]

export const clientNamed = (program: string): Client | undefined => CLIENTS.find(([name]) => name.test(program))?.[1]

/** The value of one of these is an address that gets the request. */
export const ADDRESS_OPTION = /^(?:-[hx]|-connect|--(?:url|proxy|host(?:name)?|server|endpoint(?:-url)?|to|mail-rcpt))$/
export const OUTPUT_OPTION = /^(?:-[A-Za-z]{0,4}o|-q?O|-out|--out(?:put|file)?(?:-document)?|of)$/
/** The value of one of these is used on this machine, or is left out. */
export const UNSENT_OPTION =
  /^(?:--(?:env-?file|exclude.*|ignore.*|key|cert|cacert|netrc-file|kubeconfig|identity.*|private-key|key-file|userconfig)|-(?:key|cert))$/
export const REMOTE_SHELL = named('ssh sftp mosh scp rsync')
