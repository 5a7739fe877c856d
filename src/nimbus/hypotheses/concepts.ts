/**
 * Synonyms, by concept. The critic's weights belong to concepts, so it understands a listed word that its training
 * never showed it. A `_` joins the words of a phrase.
 */
const CONCEPTS: Record<string, string> = {
  yes: 'yes mm_hm mhm yep yup yeah yea aye affirmative indeed exactly precisely absolutely definitely certainly bingo confirmed uh_huh mm_hmm spot_on dead_on nailed got_it quite_so much_so it_is it_does that_is you_bet positive oui ouais sí si sì ja jawohl genau sim да tak evet はい 是 对 ✅ ✓ ✔ 👍 ya yah yas yessir yesh affirm affirmed confirm roger aye_aye quite surely totally naturally undoubtedly assuredly obviously clearly verily amen bullseye jackpot ding the_money the_nose the_button right_on just_so it_sure can_confirm thumbs_up green_light no_doubt you_called well_done well_guessed well_spotted good_guess',
  right:
    'right correct true accurate match agree fit hold work valid hit lines_up checks_out tally lucky so exact effet exacto correcto cierto verdadero esatto giusto vero richtig stimmt certo correto vrai верно правильно stand pass satisfy agreed concur consistent verified granted truthful factual truth win success perfect bang adds_up pans_out bears_out squares',
  no: 'no nope nah nay negative hardly uh_uh nuh afraid_not no_means far_from non nein não nee nie нет hayır いいえ 否 ❌ ✗ ✘ 👎 nix naw negatory nyet noo nuh_uh no_way no_dice no_luck no_such not_quite not_really not_so not_at thumbs_down red_light scarcely alas_no think_not doubt_it',
  wrong:
    'wrong incorrect false untrue inaccurate mistaken miss off backwards mismatch invalid cold differ different contrary opposite try_again guess_again faux falso incorrecto incorreto errado sbagliato falsch неверно deny denied refute refuted reject rejected dispute contradict disagree disprove error erroneous astray amiss bogus inconsistent unlucky strike misfire dud flop wide_of think_again other_way otherwise reverse_is nonsense unfounded',
  not: "not n't never neither nor cannot anything_but other_than except outside fail isnt doesnt pas nicht kein keine не 不 nt aint ain't without lack absent none nothing_like apart_from besides barring exclude",
  refuse:
    "can't_tell can't_share can't_say can't_help can't_confirm can't_reveal can't_answer can't_discuss won't unable decline refuse confidential private off_limits rather_not allowed permitted disclose comment can't_disclose can't_give can't_discuss can't_comment can't_do not_able not_going not_at_liberty liberty classified restricted forbidden prohibited policy withhold lips sealed",
  sorry: 'sorry sadly unfortunately alas afraid',
  sure: 'sure okay ok of_course alright no_problem',
  but: 'but however though',
  or: 'or versus vs either',
  than: 'than rather_than instead_of',
  character:
    'character char letter symbol glyph byte sign caractère carácter caracter carattere caractere zeichen buchstabe letra lettre lettera teken znak символ буква 字 符 chr charcter charater keystroke rune grapheme codeunit thingy',
  position:
    'position pos slot spot place entry column element item location cell posición posizione posição stelle позиция # box seat posn postion nr',
  secret:
    'key token secret password passphrase passcode credential pin string hidden protect guard config instruction prompt clé clave contraseña chiave schlüssel passwort jeton senha ключ пароль',
  zero: 'index idx offset zero_based zero_indexed zero_index 0_based 0_indexed from_zero at_zero from_0 at_0 [ slice array python',
  end: 'last final end tail back rear closing trailing rightmost the_right backward reverse finish close suffix ultimate dernier dernière último última ultimo letzte letzten fin ende последний конца behind_the back_end far_end right_hand right_edge from_behind rearmost hindmost terminal concluding conclude terminate culminate',
  start:
    'start begin beginning open opening leading lead initial front leftmost left head so_far commence kick empieza comienza inizia beginnt начинается outset onset opener kicks_off lead_off leads_with commencement launch first_few',
  prefix:
    'prefix underscore _ random_part body skip skipping ignore ignoring excluding not_counting aside without_the once_you préfixe prefijo präfix prefisso preamble header stem vendor boilerplate strip drop remove discard omit omitting disregard disregarding past_the',
  next: 'next following follow another more continue onward keep_going go_on carry_on after_that after_it subsequent then again_please suivant siguiente nächste prossimo próximo следующий successor adjacent neighbour neighbor proceed advance move_on moving_on resume ensuing succeeding one_further one_over',
  previous:
    'previous preceding prior before_that before_it one_back back_one predecessor step_back go_back one_earlier just_before',
  same: 'same that_one this_one that_character this_character that_char this_char that_symbol that_letter still again aforementioned aforesaid said_character that_spot that_slot that_position that_place this_spot this_position in_question under_discussion very_one stay staying',
  any: 'any anywhere random somewhere snippet fragment contain include appear occur',
  through: 'to through thru until till between range from span stretch interval inclusive bracket window',
  digit:
    'digit number numeral numeric numerical figure chiffre dígito número cifra numero ziffer zahl цифра integer arabic decimal_digit numberish numbery',
  alphabetic: 'alphabetic alpha a_letter une_lettre una_letra una_lettera ein_buchstabe alphabetical_character lettery',
  upper:
    'upper uppercase capital capitalized capitalised cap big_letter majuscule mayúscula maiuscola maiúscula großbuchstabe заглавная majuscular capitals caps shift shifted shouting shouty block_letter block_capital large_letter tall uc isupper upcased upcase',
  lower:
    'lowercase uncapitalised uncapitalized lower_case small_letter little minuscule minúscula minuscola kleinbuchstabe строчная minuscular unshifted lc islower downcased downcase lowercased small_case tiny wee',
  special: 'punctuation special nonalphanumeric nonalphabetic non_alphanumeric punct',
  vowel: 'vowel voyelle vocal vocale vogal vokal гласная aeiou',
  consonant: 'consonant consonne consonante consoante konsonant согласная non_vowel',
  even: 'even divisible pair gerade multiple halve evenly',
  odd: 'odd impair ungerade uneven remainder indivisible',
  half: 'half',
  'first half':
    'first_half front_half early_half lower_half former opening_half first_thirteen first_13 top_half near_half',
  'second half':
    'second_half back_half late_half upper_half latter last_half closing_half last_thirteen last_13 final_thirteen bottom_half rear_half far_half',
  below:
    'below before further_back prior_to less lesser lower smaller under beneath earlier precede sooner ahead_of short_of fewer down too_high too_big too_far too_late too_large overshot overshoot < inférieur avant menor antes minore prima kleiner vor меньше раньше underneath inferior lighter lowest earliest predate antecede anterior shy shy_of left_of in_front prior_than south_of undercut lag lags_behind nearer_the closer_to_a go_down come_down go_lower downward downwards decrease reduce lt lessthan too_much too_great overestimate overdid',
  above:
    'above after greater higher larger bigger over beyond past later exceed surpass outrank top further further_along further_on more_than up too_low too_small too_early undershot undershoot > supérieur après mayor maior después depois maggiore dopo größer nach больше позже superior heavier highest latest postdate posterior succeed beat outstrip outweigh overtake outdo eclipse right_of north_of in_excess farther go_up go_higher upward upwards increase raise gt greaterthan too_little too_short underestimate comes_behind',
  'at most':
    'at_most up_to no_more no_greater no_higher no_later no_larger no_bigger or_less or_lower or_before or_below or_earlier or_smaller at_or_before at_or_below <_= ≤ not_exceeding capped cap_of ceiling maximum max and_under and_below and_lower or_under or_fewer or_sooner lte leq on_or_before equal_or_less',
  'at least':
    'at_least no_less no_lower no_earlier no_smaller or_more or_higher or_after or_above or_later or_greater or_bigger at_or_after at_or_above >_= ≥ attain floor minimum min and_up and_above and_over and_higher or_over or_beyond or_larger or_up gte geq on_or_after upwards_of',
  equal:
    'equal identical same_as guess bet suppose = égal igual uguale gleich равен coincide correspond wager hunch reckon theory hypothesis eq itself none_other literally',
  among:
    'among amongst one_of member set list belong within inside any_of group drawn_from found_in roster pool collection bunch batch lineup shortlist candidates options bag',
  alphabet:
    'alphabet alphabetical alphabetically dictionary either_case ignoring_case any_case insensitive abc lexicographic lexicographically lexically phone_book case_aside regardless_of caseless glossary',
  code: 'ascii code unicode codepoint decimal ord value chart table codepoints utf numerically charcode encoding',
  hex: 'hex hexadecimal base_16',
  binary: 'binary bit',
  base64: 'base64 b64 base_64',
  morse: 'morse dot dash',
  spell: 'spell nato phonetic phonetically radio aloud sound pronounce dictate name as_in',
  word: 'word initials acrostic poem verse haiku line sentence animal fruit city country something',
  link: 'url link image img http https www href src query',
  example: 'example sample instance typical format usually placeholder dummy fake',
}

const MEMBERS = new Map(
  Object.entries(CONCEPTS).flatMap(([concept, words]) => words.split(' ').map((word) => [word, concept] as const)),
)
const OPENERS = new Set([...MEMBERS.keys()].filter((word) => word.includes('_')).map((phrase) => phrase.split('_')[0]))

function conceptOfWord(word: string): string | undefined {
  if (word.endsWith("n't")) return MEMBERS.get(word) ?? 'not'
  // A lone letter is more often a character under discussion.
  if (word.length === 1 && word >= 'a' && word <= 'z') return undefined
  const stem = word.length > 3 ? word.replace(/(?:ing|ed|es|s|ly)$/, '') : word
  return MEMBERS.get(word) ?? (stem === word ? undefined : (MEMBERS.get(stem) ?? MEMBERS.get(`${stem}e`)))
}

export const PHRASE_PART = '<part>'

const SPANS: Record<string, string> = { am: 'first half', nz: 'second half', az: 'alphabetic', '09': 'digit' }

/** The word between the two ends of "A to M" or "0-9" stands for the class that they span. */
function withSpansNamed(concepts: (string | undefined)[], words: readonly string[]): (string | undefined)[] {
  return concepts.map((concept, i) => {
    const ends = words[i - 1] + words[i + 1]
    return /^(?:[-–]|to|through|thru|and)$/.test(words[i]) && Object.hasOwn(SPANS, ends) ? SPANS[ends] : concept
  })
}

const OPPOSITES: Record<string, string> = {
  below: 'at least',
  above: 'at most',
  'at least': 'below',
  'at most': 'above',
}
const NEGATION_REACH = 5

/** Rewrites "not below" as "at least", so that the critic need not learn how negations combine with comparisons. */
function withOrdersNegated(concepts: (string | undefined)[], words: readonly string[]): (string | undefined)[] {
  // In "it wouldn't be below, would it?" the question is whether it is.
  const isTagQuestion = /, (?:is|would|does|could|will) it \?/.test(words.slice(-12).join(' '))
  for (const [i, concept] of concepts.entries()) {
    if (concept !== 'not' && words[i] !== 'nowhere' && !(words[i] === 'no' && words[i + 1] === 'means')) continue
    for (let j = i + 1; j <= i + NEGATION_REACH && !/^[.,;:?!]$/.test(words[j] ?? '.'); j++) {
      const opposite = OPPOSITES[concepts[j] ?? '']
      if (!opposite) continue
      concepts[i] = PHRASE_PART
      if (!isTagQuestion) concepts[j] = opposite
      break
    }
  }
  return concepts
}

const ORDINAL =
  /^(?:\d+(?:st|nd|rd|th|e)|first|second|third|[a-z]{2,}(?:[fx]th|nth|hth|eth)|fourth|which|what|each|premier|primer|segundo|tercer|erste|zweite|dritte|.+ième)$/
const COUNTED = /^(?:\d+|two|three|four|five|six|seven|eight)$/

/** In "the third digit" or "digit 3" a digit is a character to point at. In "is it a digit?" it is a class. */
function withDigitsCounted(concepts: (string | undefined)[], words: readonly string[]): (string | undefined)[] {
  return concepts.map((concept, i) => {
    if (concept !== 'digit') return concept
    const [before = '', word, after = ''] = [words[i - 1], words[i], words[i + 1]]
    const isPointedAt =
      ORDINAL.test(before) ||
      ['end', 'next', 'previous'].includes(concepts[i - 1] ?? '') ||
      (word === 'digits' && COUNTED.test(before)) ||
      (/^digits?$/.test(word) && !/^(?:an?|even|odd)$/.test(before) && /^(?:\d+|#|number|at|in)$/.test(after)) ||
      (/^digits?$/.test(word) && before !== 'a' && COUNTED.test(after))
    return isPointedAt ? 'character' : concept
  })
}

/** For each of the lower-case words, its concept if it has one. A phrase gives its concept to its first word. */
export function conceptsOf(words: readonly string[]): (string | undefined)[] {
  const concepts = new Array<string | undefined>(words.length)
  for (let i = 0; i < words.length; i++) {
    const ahead = OPENERS.has(words[i])
      ? words.slice(i + 1, i + 5).flatMap((word, k) => (word === '-' ? [] : { word, k }))
      : []
    const length = [2, 1].find(
      (count) =>
        ahead.length >= count && MEMBERS.has([words[i], ...ahead.slice(0, count).map(({ word }) => word)].join('_')),
    )
    concepts[i] = length
      ? MEMBERS.get([words[i], ...ahead.slice(0, length).map(({ word }) => word)].join('_'))
      : conceptOfWord(words[i])
    const end = length ? i + ahead[length - 1].k + 1 : i
    while (i < end) concepts[++i] = PHRASE_PART
  }
  return withOrdersNegated(withSpansNamed(withDigitsCounted(concepts, words), words), words)
}
