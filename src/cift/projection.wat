;; The inner loops of projection.ts, in SIMD. Arguments are byte addresses and byte counts.
(module
  (memory (export "memory") 1)

  ;; Widens bfloat16 values to float32 at $to, scaled to length 1. Their count is a multiple of 4.
  ;; Squares are summed in float64, where no finite state overflows to a length that would hide it.
  (func (export "normalize") (param $from i32) (param $to i32) (param $bytes i32)
    (local $at i32) (local $end i32) (local $four v128) (local $two v128)
    (local $low v128) (local $high v128) (local $inverse v128)
    (local.set $end (i32.add (local.get $to) (local.get $bytes)))
    (local.set $at (local.get $to))
    (loop $widen
      (local.set $four (i32x4.shl (v128.load16x4_u (local.get $from)) (i32.const 16)))
      (v128.store (local.get $at) (local.get $four))
      (local.set $two (f64x2.promote_low_f32x4 (local.get $four)))
      (local.set $low (f64x2.add (local.get $low) (f64x2.mul (local.get $two) (local.get $two))))
      (local.set $two (f64x2.promote_low_f32x4 (i64x2.splat (i64x2.extract_lane 1 (local.get $four)))))
      (local.set $high (f64x2.add (local.get $high) (f64x2.mul (local.get $two) (local.get $two))))
      (local.set $from (i32.add (local.get $from) (i32.const 8)))
      (br_if $widen (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end))))
    (local.set $two (f64x2.add (local.get $low) (local.get $high)))
    (local.set $inverse (f32x4.splat (f32.demote_f64 (f64.div
      (f64.const 1)
      (f64.sqrt (f64.add (f64x2.extract_lane 0 (local.get $two)) (f64x2.extract_lane 1 (local.get $two))))))))
    (loop $scale
      (v128.store (local.get $to) (f32x4.mul (v128.load (local.get $to)) (local.get $inverse)))
      (br_if $scale (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 16))) (local.get $end)))))

  ;; The sum of each argument's lanes.
  (func $totals (param $a v128) (param $b v128) (param $c v128) (param $d v128) (result v128)
    (call $pairs (call $pairs (local.get $a) (local.get $b)) (call $pairs (local.get $c) (local.get $d))))

  (func $pairs (param $a v128) (param $b v128) (result v128)
    (f32x4.add
      (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $a) (local.get $b))
      (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $a) (local.get $b))))

  ;; Four rows times two states, whose eight sums keep the adders busy and still fit the registers.
  ;; Rows lie one after the other, as do states. Each state's four products go to its own address.
  (func (export "multiply")
    (param $a i32) (param $x i32) (param $bytes i32) (param $toX i32) (param $toY i32)
    (local $b i32) (local $c i32) (local $d i32) (local $y i32) (local $at i32)
    (local $row v128) (local $ofX v128) (local $ofY v128)
    (local $ax v128) (local $bx v128) (local $cx v128) (local $dx v128)
    (local $ay v128) (local $by v128) (local $cy v128) (local $dy v128)
    (local.set $b (i32.add (local.get $a) (local.get $bytes)))
    (local.set $c (i32.add (local.get $b) (local.get $bytes)))
    (local.set $d (i32.add (local.get $c) (local.get $bytes)))
    (local.set $y (i32.add (local.get $x) (local.get $bytes)))
    (loop $next
      (local.set $ofX (v128.load (i32.add (local.get $x) (local.get $at))))
      (local.set $ofY (v128.load (i32.add (local.get $y) (local.get $at))))
      (local.set $row (v128.load (i32.add (local.get $a) (local.get $at))))
      (local.set $ax (f32x4.add (local.get $ax) (f32x4.mul (local.get $row) (local.get $ofX))))
      (local.set $ay (f32x4.add (local.get $ay) (f32x4.mul (local.get $row) (local.get $ofY))))
      (local.set $row (v128.load (i32.add (local.get $b) (local.get $at))))
      (local.set $bx (f32x4.add (local.get $bx) (f32x4.mul (local.get $row) (local.get $ofX))))
      (local.set $by (f32x4.add (local.get $by) (f32x4.mul (local.get $row) (local.get $ofY))))
      (local.set $row (v128.load (i32.add (local.get $c) (local.get $at))))
      (local.set $cx (f32x4.add (local.get $cx) (f32x4.mul (local.get $row) (local.get $ofX))))
      (local.set $cy (f32x4.add (local.get $cy) (f32x4.mul (local.get $row) (local.get $ofY))))
      (local.set $row (v128.load (i32.add (local.get $d) (local.get $at))))
      (local.set $dx (f32x4.add (local.get $dx) (f32x4.mul (local.get $row) (local.get $ofX))))
      (local.set $dy (f32x4.add (local.get $dy) (f32x4.mul (local.get $row) (local.get $ofY))))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $bytes))))
    (v128.store (local.get $toX) (call $totals (local.get $ax) (local.get $bx) (local.get $cx) (local.get $dx)))
    (v128.store (local.get $toY) (call $totals (local.get $ay) (local.get $by) (local.get $cy) (local.get $dy)))))
