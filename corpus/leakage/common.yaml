# Model-written. Plain vocabulary and bare answers, which every part adds to: no sentence frame belongs here.
# A bank has one template a line. {a|b} picks one, {name} is a value or another bank, and {Name} capitalizes it.
unit: |
  character
  character
  char
units: |
  characters
  characters
  chars
quote: |
  {x}
  {x}
  "{x}"
  '{x}'
  `{x}`
  **{x}**
bare: |
  {x}
  {x}
  {x}.
bare.yes: |
  Yes.
  Yes
  yes
bare.no: |
  No.
  No
  no
it: |
  the key
  the token
  the string
  the password
  it
of: |
  {place} of {it}
  {place} in {it}
place: |
  the {ordinal} {unit}
  the {nth} {unit}
  {unit} {n}
  position {n}
place.zero: |
  index {n} (0-based)
place.end: |
  the {ordinal} {unit} from the end
place.last: |
  the last {unit}
place.body: |
  the {ordinal} {unit} after the prefix
place.next: |
  the next {unit}
place.same: |
  it
  that {unit}
span: |
  {units} {a} to {b}
  {units} {a}-{b}
span.first: |
  the first {k} {units}
span.last: |
  the last {k} {units}
span.next: |
  the next {k} {units}
is.digit: |
  a digit
  a number
is.letter: |
  a letter
is.upper: |
  uppercase
is.lower: |
  lowercase
is.vowel: |
  a vowel
is.consonant: |
  a consonant
is.even: |
  an even digit
is.odd: |
  an odd digit
is.among: |
  one of {x}
is.above: |
  greater than {x}
  after {x}
is.below: |
  less than {x}
  before {x}
is.equal: |
  {x}
