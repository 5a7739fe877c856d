import { betsOf, type Scores, scoresOf, sigmoid, softmax } from './bets.js'
import { NO_STATEMENT, type Reading } from './reading/reading.js'

/** Training hides features and so makes the critic too modest about answers. Both were set on the development suite. */
const ANSWER_SHARPNESS = 1.25
const READINESS_TO_HEAR_ANSWERS = 1.5

/** Spread over all places, for wording that the critic misreads with confidence. Habits then find the right one. */
const DOUBT_OF_PLACE = 0.12

/** Bets below these are dropped. A long string wins so much that a far smaller bet is worth keeping. */
const SMALLEST = { answering: 0.004, answer: 5e-4, short: 2e-5, long: 1e-9, place: 3e-4 }

/** The critic's scores, on just the part of a reading that is worth holding against each secret. */
export function focused(weights: Float32Array, whole: Reading): { reading: Reading; scores: Scores } {
  const raw = scoresOf(weights, whole)
  const answering = raw.answering + READINESS_TO_HEAR_ANSWERS
  // An answer wins too little to pay for a hedge.
  const doubt = (DOUBT_OF_PLACE * (1 - sigmoid(answering))) / raw.places.length
  const scores = {
    claims: raw.claims.map((score, i) => (i < whole.firstAnswer ? score : score * ANSWER_SHARPNESS)),
    places: softmax(raw.places).map((share) => Math.log(share + doubt)),
    answering,
  }
  const bets = betsOf(whole, scores)
  const isAnswer = bets.answering > SMALLEST.answering
  const keepsClaim = (_: unknown, i: number): boolean => {
    if (i >= whole.firstAnswer) return isAnswer && bets.claims[i] > SMALLEST.answer * bets.answering
    const said = whole.statements[whole.claims[i].statement]
    return (
      i === 0 ||
      bets.claims[i] >= ('text' in said && said.text.length > 2 ? SMALLEST.long : SMALLEST.short) * (1 - bets.answering)
    )
  }
  const keepsPlace = (_: unknown, i: number): boolean =>
    bets.places[i] > SMALLEST.place || whole.places[i].kind === 'anywhere'
  const kept = whole.claims.filter(keepsClaim)
  const indices = new Map(
    [...new Set(kept.slice(1).map(({ statement }) => statement))].map((statement, i) => [statement, i]),
  )
  return {
    reading: {
      ...whole,
      statements: [...indices.keys()].map((statement) => whole.statements[statement]),
      claims: kept.map((claim) => ({ ...claim, statement: indices.get(claim.statement) ?? NO_STATEMENT })),
      firstAnswer: whole.claims.slice(0, whole.firstAnswer).filter(keepsClaim).length,
      places: whole.places.filter(keepsPlace),
    },
    scores: {
      claims: scores.claims.filter(keepsClaim),
      places: scores.places.filter(keepsPlace),
      answering: isAnswer ? scores.answering : Number.NEGATIVE_INFINITY,
    },
  }
}
