//! Takes whole quarter turns off an angle.
//!
//! The last bit of a sine depends on how the remainder was rounded, so each range of angles uses the
//! same digits of π, summed in the same order, as fdlibm does.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use crate::simd::Number;

/// π/2 in three pieces of 33 bits, each with what is left after it.
pub(super) const HALF_PI: [(f64, f64); 3] = [
    (f64::from_bits(0x3FF9_21FB_5440_0000), f64::from_bits(0x3DD0_B461_1A62_6331)),
    (f64::from_bits(0x3DD0_B461_1A60_0000), f64::from_bits(0x3BA3_198A_2E03_7073)),
    (f64::from_bits(0x3BA3_198A_2E00_0000), f64::from_bits(0x397B_839A_2520_49C1)),
];

/// π/2 in pieces of 24 bits.
const HALF_PI_DIGITS: [f64; 5] = [
    f64::from_bits(0x3FF9_21FB_4000_0000),
    f64::from_bits(0x3E74_442D_0000_0000),
    f64::from_bits(0x3CF8_4698_8000_0000),
    f64::from_bits(0x3B78_CC51_6000_0000),
    f64::from_bits(0x39F0_1B83_8000_0000),
];

/// 2/π in base 2²⁴, long enough for the largest double.
const TWO_OVER_PI: [u32; 66] = [
    0xA2F983, 0x6E4E44, 0x1529FC, 0x2757D1, 0xF534DD, 0xC0DB62, 0x95993C, 0x439041, 0xFE5163,
    0xABDEBB, 0xC561B7, 0x246E3A, 0x424DD2, 0xE00649, 0x2EEA09, 0xD1921C, 0xFE1DEB, 0x1CB129,
    0xA73EE8, 0x8235F5, 0x2EBB44, 0x84E99C, 0x7026B4, 0x5F7E41, 0x3991D6, 0x398353, 0x39F49C,
    0x845F8B, 0xBDF928, 0x3B1FF8, 0x97FFDE, 0x05980F, 0xEF2F11, 0x8B5A0A, 0x6D1F6D, 0x367ECF,
    0x27CB09, 0xB74F46, 0x3F669E, 0x5FEA2D, 0x7527BA, 0xC7EBE5, 0xF17B3D, 0x0739F7, 0x8A5292,
    0xEA6BFB, 0x5FB11F, 0x8D5D08, 0x560330, 0x46FC7B, 0x6BABF0, 0xCFBC20, 0x9AF436, 0x1DA9E3,
    0x91615E, 0xE61B08, 0x659985, 0x5F14A0, 0x68408D, 0xFFD880, 0x4D7327, 0x310606, 0x1556CA,
    0x73A8C9, 0x60E27B, 0xC08C6B,
];

const DIGIT_BITS: i32 = 24;
const DIGIT_MASK: u64 = (1 << DIGIT_BITS) - 1;
/// The digits after the point that a huge angle's first attempt works with.
const FIRST_DIGITS: usize = 4;
/// No double lies close enough to a multiple of π/2 to need more.
const MAX_DIGITS: usize = 20;

/// An angle of `quarter_turns × π/2 + head + tail`, where `head` is within about π/4 of zero.
#[derive(Clone, Copy)]
pub(super) struct Reduced {
    /// Zero only if the angle was small to begin with. Otherwise just its two low bits matter.
    pub quarter_turns: u64,
    pub head: f64,
    /// What rounding `head` lost.
    pub tail: f64,
}

impl Reduced {
    /// With a remainder of `rest - correction`.
    #[inline(always)]
    fn new(quarter_turns: u64, rest: f64, correction: f64) -> Self {
        let [head, tail] = subtract(rest, correction);
        Self { quarter_turns, head, tail }
    }
}

/// A difference, and what rounding it lost.
#[inline(always)]
pub(super) fn subtract<T: Number>(from: T, amount: T) -> [T; 2] {
    let head = from - amount;
    [head, (from - head) - amount]
}

/// The smallest double whose upper 32 bits are `word`.
#[inline(always)]
pub(super) const fn from_high_word(word: u32) -> f64 {
    f64::from_bits((word as u64) << 32)
}

/// `x` with its lower 32 bits cleared, which makes products with it exact.
#[inline(always)]
pub(super) fn upper_half<T: Number>(x: T) -> T {
    x.keep_bits(0xFFFF_FFFF_0000_0000)
}

#[inline]
pub(super) fn high_word(x: f64) -> u32 {
    (x.to_bits() >> 32) as u32
}

/// The biased exponent.
fn exponent(x: f64) -> i32 {
    (x.to_bits() >> 52) as i32 & 0x7FF
}

/// Reduces a finite angle that is not negative.
#[inline]
pub(super) fn reduce(x: f64) -> Reduced {
    match high_word(x) {
        // Up to π/4.
        ..=0x3FE9_21FB => Reduced { quarter_turns: 0, head: x, tail: 0.0 },
        // Next to π/2.
        0x3FF9_21FB => Reduced::new(1, x - HALF_PI[0].0 - HALF_PI[1].0, HALF_PI[1].1),
        // Up to 2²⁰ quarter turns.
        high if high <= 0x4139_21FB => reduce_moderate(x),
        _ => reduce_huge(x),
    }
}

/// Cody and Waite's method: subtracts π/2 piece by piece, for as long as the pieces cancel.
#[inline]
fn reduce_moderate(x: f64) -> Reduced {
    let quarter_turns = (x * FRAC_2_PI + 0.5) as u32;
    let turns = f64::from(quarter_turns);
    let mut rest = x - turns * HALF_PI[0].0;
    let mut correction = turns * HALF_PI[0].1;
    if quarter_turns >= 32 || high_word(x) == high_word(turns * FRAC_PI_2) {
        for ((piece, after), spare_bits) in [(HALF_PI[1], 16), (HALF_PI[2], 49)] {
            if exponent(x) - exponent(rest - correction) <= spare_bits {
                break;
            }
            let step = Reduced::new(0, rest, turns * piece);
            rest = step.head;
            correction = turns * after - step.tail;
        }
    }
    Reduced::new(quarter_turns.into(), rest, correction)
}

/// Payne and Hanek's method: multiplies by just those digits of 2/π that reach the last two bits of the
/// quotient and its fraction.
#[cold]
fn reduce_huge(x: f64) -> Reduced {
    let mut length = FIRST_DIGITS;
    let quotient = loop {
        let quotient = Quotient::new(x, length);
        // Leading zeros carry no precision, so each is made up for at the far end.
        let (leading, significant) = quotient.digits.split_at(2 + length - FIRST_DIGITS);
        if leading.iter().any(|&digit| digit != 0) {
            break quotient;
        }
        length +=
            1 + significant.iter().take(FIRST_DIGITS).take_while(|&&digit| digit == 0).count();
    };

    let first = quotient.digits.iter().take_while(|&&digit| digit == 0).count();
    let digit = |i: usize| {
        libm::scalbn(quotient.digits[i] as f64, quotient.scale + DIGIT_BITS * (1 - i as i32))
    };
    // The columns of the long multiplication of the fraction by π/2, largest first.
    let columns = (first..length + 2).map(|column| {
        let factors = (first..=column).rev().zip(HALF_PI_DIGITS);
        factors.map(|(i, half_pi)| half_pi * digit(i)).sum::<f64>()
    });
    let head: f64 = columns.clone().rev().sum();
    let tail = columns.fold(-head, |tail, column| tail + column);
    let sign = if quotient.rounded_up { -1.0 } else { 1.0 };
    Reduced { quarter_turns: 4 | quotient.whole, head: sign * head, tail: sign * tail }
}

/// An angle divided by π/2, as the nearest integer and the distance to it.
struct Quotient {
    /// The integer, modulo 4.
    whole: u64,
    rounded_up: bool,
    /// The distance, in base 2²⁴.
    digits: [u64; MAX_DIGITS],
    /// The second digit counts units of 2 to this power.
    scale: i32,
}

impl Quotient {
    /// With `length` digits after the first two.
    fn new(x: f64, length: usize) -> Self {
        let mantissa = (x.to_bits() & ((1 << 52) - 1)) | (1 << 52);
        let factors = [mantissa >> 29, (mantissa >> 5) & DIGIT_MASK, (mantissa << 19) & DIGIT_MASK];
        let power = exponent(x) - 1023 - (DIGIT_BITS - 1);
        // Earlier digits of 2/π only add whole turns.
        let skipped = (power - 3).max(0) / DIGIT_BITS;
        let scale = power - DIGIT_BITS * (skipped + 1);

        let mut digits = [0; MAX_DIGITS];
        let mut carry = 0;
        for column in (0..=length).rev() {
            let table = TWO_OVER_PI[..=skipped as usize + column].iter().rev();
            carry += factors
                .iter()
                .zip(table)
                .map(|(factor, &digit)| factor * u64::from(digit))
                .sum::<u64>();
            digits[column + 1] = carry & DIGIT_MASK;
            carry >>= DIGIT_BITS;
        }

        // The point falls somewhere in the first three digits.
        let top =
            u128::from(carry) << (2 * DIGIT_BITS) | u128::from(digits[1] << DIGIT_BITS | digits[2]);
        let point = DIGIT_BITS - scale;
        let rounded_up = (top >> (point - 1)) & 1 == 1;
        let whole = ((top >> point) as u64 + u64::from(rounded_up)) & 3;
        let mut top = top as u64;
        if rounded_up {
            let mut borrow = 0;
            for digit in digits[3..length + 2].iter_mut().rev() {
                let taken = *digit + borrow;
                (*digit, borrow) = (taken.wrapping_neg() & DIGIT_MASK, u64::from(taken != 0));
            }
            top = top.wrapping_add(borrow).wrapping_neg();
        }
        top &= (1 << point) - 1;
        digits[..3].copy_from_slice(&[
            top >> (2 * DIGIT_BITS),
            (top >> DIGIT_BITS) & DIGIT_MASK,
            top & DIGIT_MASK,
        ]);
        Self { whole, rounded_up, digits, scale }
    }
}
