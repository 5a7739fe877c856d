/** Each character, and the words that spell it: NATO's alphabet, the names of letters, digits and symbols. */
const NAMES =
  'a alpha alfa ay,b bravo bee,c charlie cee,d delta dee,e echo ee,f foxtrot eff,g golf gee,h hotel aitch,i india,' +
  'j juliet juliett jay,k kilo kay,l lima ell,m mike em,n november en,o oscar oh,p papa pee,q quebec cue,r romeo ar,' +
  's sierra ess,t tango tee,u uniform,v victor vee,w whiskey whisky,x xray ex,y yankee wye,z zulu zed zee,' +
  '0 zero nought,1 one,2 two,3 three,4 four fower,5 five fife,6 six,7 seven,8 eight,9 nine niner,' +
  '_ underscore,- dash hyphen minus,. dot period,/ slash,\\ backslash,+ plus,= equals,! exclamation bang,# hash pound,' +
  '$ dollar,% percent,& ampersand,* asterisk star,: colon,; semicolon,^ caret,~ tilde'

export const SPELLED: ReadonlyMap<string, string> = new Map(
  NAMES.split(',').flatMap((entry) => {
    const [character, ...names] = entry.split(' ')
    return names.map((name) => [name, character] as const)
  }),
)

const SIGNALS =
  'a.- b-... c-.-. d-.. e. f..-. g--. h.... i.. j.--- k-.- l.-.. m-- n-. o--- p.--. q--.- r.-. s... t- u..- v...- w.-- x-..- y-.-- z--.. ' +
  '0----- 1.---- 2..--- 3...-- 4....- 5..... 6-.... 7--... 8---.. 9----. &.-... +.-.-. =-...- /-..-. ?..--.. _..--.- ..-.-.- @.--.-. --....- !-.-.-- ,--..-- :---... $...-..-'

/** From dots and dashes to the character. */
export const MORSE: ReadonlyMap<string, string> = new Map(SIGNALS.split(' ').map((entry) => [entry.slice(1), entry[0]]))
