//! Most numbers in Redis are a few plain digits. Compiled to WebAssembly, checking those for UTF-8
//! and running std's general parsers takes longer than a command does.

use std::str::FromStr;

/// How many digits an `f64` always holds exactly.
const EXACT_DIGITS: usize = 15;

#[inline]
pub fn parse_integer<T: FromStr + TryFrom<u64>>(text: &[u8]) -> Option<T> {
    match plain_digits(text) {
        Some(digits) => digits.try_into().ok(),
        None => parse(text),
    }
}

pub fn parse_float(text: &[u8]) -> Option<f64> {
    let (mut digits, mut scale) = (0u64, 0u64);
    if text.is_empty() || text.len() > EXACT_DIGITS || text[0] == b'.' {
        return parse(text);
    }
    for &byte in text {
        match byte {
            b'0'..=b'9' => (digits, scale) = (digits * 10 + u64::from(byte - b'0'), scale * 10),
            b'.' if scale == 0 => scale = 1,
            _ => return parse(text),
        }
    }
    // Both are exact, so the quotient is rounded correctly.
    Some(digits as i64 as f64 / scale.max(1) as i64 as f64)
}

#[inline]
fn plain_digits(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > EXACT_DIGITS {
        return None;
    }
    let append = |n: u64, byte: &u8| {
        byte.is_ascii_digit()
            .then(|| n * 10 + u64::from(byte - b'0'))
    };
    text.iter().try_fold(0, append)
}

#[inline(never)]
pub fn parse<T: FromStr>(text: &[u8]) -> Option<T> {
    crate::wire::utf8(text)?.parse().ok()
}

#[test]
fn agrees_with_std() {
    const ALPHABET: &[u8] = b"0123456789012345678901234567890123456789..-e";
    let mut state = 1u64;
    let mut next = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    for _ in 0..200_000 {
        let text: Vec<u8> = (0..next(21))
            .map(|_| ALPHABET[next(ALPHABET.len())])
            .collect();
        assert_eq!(parse_integer::<i32>(&text), parse(&text));
        assert_eq!(parse_float(&text), parse(&text));
    }
}
