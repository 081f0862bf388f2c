//! The ABI's encoding of values: a tag, then a fixed-size number, then any bytes.

pub const NULL: u8 = b'_';
pub const BOOL: u8 = b'#';
pub const INT: u8 = b':';
pub const DOUBLE: u8 = b',';
pub const BULK: u8 = b'$';
pub const STATUS: u8 = b'+';
pub const ERROR: u8 = b'-';
pub const BIG_NUMBER: u8 = b'(';
pub const VERBATIM: u8 = b'=';
pub const ARRAY: u8 = b'*';
pub const MAP: u8 = b'%';
pub const SET: u8 = b'~';

/// A tag and a length.
pub const HEADER: usize = 5;
/// A tag and a number.
const WORD: usize = 9;
/// A verbatim string's format and colon.
pub const FORMAT: usize = 4;

// These are inlined so that a constant string becomes a few stores, and not a call to copy it.

#[inline(always)]
fn put(out: &mut Vec<u8>, tag: u8, number: &[u8], text: &[u8]) {
    let size = 1 + number.len() + text.len();
    out.reserve(size);
    // SAFETY: there is room for all three parts, and each is written before the length takes it in.
    unsafe {
        let to = out.as_mut_ptr().add(out.len());
        to.write(tag);
        to.add(1)
            .copy_from_nonoverlapping(number.as_ptr(), number.len());
        to.add(1 + number.len())
            .copy_from_nonoverlapping(text.as_ptr(), text.len());
        out.set_len(out.len() + size);
    }
}

#[inline(always)]
pub fn put_header(out: &mut Vec<u8>, tag: u8, length: usize) {
    put(out, tag, &(length as u32).to_le_bytes(), &[]);
}

#[inline(always)]
pub fn put_text(out: &mut Vec<u8>, tag: u8, text: &[u8]) {
    put(out, tag, &(text.len() as u32).to_le_bytes(), text);
}

#[inline(always)]
pub fn put_word(out: &mut Vec<u8>, tag: u8, word: [u8; 8]) {
    put(out, tag, &word, &[]);
}

/// Widens 0.1 to 0.1, and not to the digits that a cast adds.
pub fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

/// Rounds up, so that a short wait never becomes none.
pub fn milliseconds(duration: std::time::Duration) -> u64 {
    let partial = duration.subsec_nanos().div_ceil(1_000_000);
    let whole = duration.as_secs().saturating_mul(1000);
    whole.saturating_add(partial.into())
}

#[inline]
pub fn length(value: &[u8]) -> usize {
    let [_tag, length @ ..]: [u8; HEADER] = *value.first_chunk().expect("a header is whole");
    u32::from_le_bytes(length) as usize
}

#[inline]
pub fn word(value: &[u8]) -> [u8; 8] {
    *value[1..].first_chunk().expect("a number has 8 bytes")
}

/// `str::from_utf8`, which is slow to start on the short ASCII that most strings are.
#[inline]
pub fn utf8(bytes: &[u8]) -> Option<&str> {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        return Some(unsafe { std::str::from_utf8_unchecked(bytes) });
    }
    std::str::from_utf8(bytes).ok()
}

/// How many values follow a value's header as its contents.
#[inline(always)]
pub fn children(value: &[u8]) -> usize {
    match value[0] {
        ARRAY | SET => length(value),
        MAP => 2 * length(value),
        _ => 0,
    }
}

/// Cuts the first value from `values`.
#[inline(always)]
pub fn split(values: &[u8]) -> (&[u8], &[u8]) {
    match values[0] {
        BULK => values.split_at(HEADER + length(values)),
        INT | DOUBLE => values.split_at(WORD),
        _ => split_any(values),
    }
}

fn split_any(values: &[u8]) -> (&[u8], &[u8]) {
    let (mut end, mut due) = (0, 1);
    while due > 0 {
        let value = &values[end..];
        due = due - 1 + children(value);
        end += match value[0] {
            NULL => 1,
            BOOL => 2,
            INT | DOUBLE => WORD,
            ARRAY | SET | MAP => HEADER,
            _ => HEADER + length(value),
        };
    }
    values.split_at(end)
}

/// Calls a macro with the type parameters and fields of each size of tuple.
macro_rules! for_each_tuple {
    ($apply:ident) => {
        $apply!(1: A 0);
        $apply!(2: A 0, B 1);
        $apply!(3: A 0, B 1, C 2);
        $apply!(4: A 0, B 1, C 2, D 3);
        $apply!(5: A 0, B 1, C 2, D 3, E 4);
        $apply!(6: A 0, B 1, C 2, D 3, E 4, F 5);
        $apply!(7: A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $apply!(8: A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
        $apply!(9: A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8);
        $apply!(10: A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9);
        $apply!(11: A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10);
        $apply!(12: A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11);
    };
}
pub(crate) use for_each_tuple;

/// Calls a macro with each integer type. It leaves out `u8`, so that a sequence of bytes can be a
/// string and not a list of numbers.
macro_rules! for_each_integer {
    ($apply:ident) => {
        $apply!(i8 i16 i32 i64 i128 isize u16 u32 u64 u128 usize);
    };
}
pub(crate) use for_each_integer;
