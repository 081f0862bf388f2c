use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use crate::wire::{self, for_each_integer, for_each_tuple};
use crate::{Error, Key};

/// What a function can return.
///
/// | Type | Reply |
/// |---|---|
/// | `()` | `OK` |
/// | strings, bytes | bulk string |
/// | integers, floats, `bool` | integer, double, boolean |
/// | `Duration` | integer, in milliseconds |
/// | `None` | null |
/// | tuples, arrays, slices, `Vec` | array |
/// | maps, sets | map, set |
/// | [`Value`](crate::Value) | any shape that RESP3 has |
///
/// ```
/// use tenon::{Output, ToReply};
///
/// struct Quota {
///     allowed: bool,
///     left: u32,
/// }
///
/// impl ToReply for Quota {
///     fn write_reply(&self, out: &mut Output) {
///         out.map(2);
///         out.field("allowed", self.allowed);
///         out.field("left", self.left);
///     }
/// }
/// ```
pub trait ToReply {
    /// Writes `self` as exactly one value.
    fn write_reply(&self, out: &mut Output);
}

/// A function's reply, while it is written.
#[derive(Default)]
pub struct Output {
    pub(crate) encoded: Vec<u8>,
}

impl Output {
    /// Starts an array. That many values must follow.
    pub fn array(&mut self, length: usize) {
        wire::put_header(&mut self.encoded, wire::ARRAY, length);
    }

    /// Starts a map. That many [fields](Self::field) must follow.
    pub fn map(&mut self, fields: usize) {
        wire::put_header(&mut self.encoded, wire::MAP, fields);
    }

    /// Writes a key of a map, and its value.
    pub fn field(&mut self, key: impl ToReply, value: impl ToReply) {
        key.write_reply(self);
        value.write_reply(self);
    }

    pub(crate) fn text(&mut self, tag: u8, text: impl AsRef<[u8]>) {
        wire::put_text(&mut self.encoded, tag, text.as_ref());
    }

    pub(crate) fn sequence(&mut self, tag: u8, items: impl ExactSizeIterator<Item: ToReply>) {
        wire::put_header(&mut self.encoded, tag, items.len());
        items.for_each(|item| item.write_reply(self));
    }
}

macro_rules! text_replies {
    ($($text:ty),*) => {$(
        impl ToReply for $text {
            fn write_reply(&self, out: &mut Output) {
                out.text(wire::BULK, self);
            }
        }
    )*};
}
text_replies!(str, String, [u8], Vec<u8>, Key<'_>);

impl<const N: usize> ToReply for [u8; N] {
    fn write_reply(&self, out: &mut Output) {
        out.text(wire::BULK, self);
    }
}

macro_rules! integer_replies {
    ($($integer:ty)*) => {$(
        impl ToReply for $integer {
            #[allow(irrefutable_let_patterns, clippy::unnecessary_fallible_conversions)]
            fn write_reply(&self, out: &mut Output) {
                if let Ok(n) = i64::try_from(*self) {
                    wire::put_word(&mut out.encoded, wire::INT, n.to_le_bytes());
                } else {
                    out.text(wire::BIG_NUMBER, self.to_string());
                }
            }
        }
    )*};
}
for_each_integer!(integer_replies);

impl ToReply for f64 {
    fn write_reply(&self, out: &mut Output) {
        wire::put_word(&mut out.encoded, wire::DOUBLE, self.to_le_bytes());
    }
}

impl ToReply for f32 {
    fn write_reply(&self, out: &mut Output) {
        wire::widen(*self).write_reply(out);
    }
}

impl ToReply for bool {
    fn write_reply(&self, out: &mut Output) {
        out.encoded.extend([wire::BOOL, u8::from(*self)]);
    }
}

impl ToReply for Duration {
    fn write_reply(&self, out: &mut Output) {
        wire::milliseconds(*self).write_reply(out);
    }
}

impl ToReply for () {
    fn write_reply(&self, out: &mut Output) {
        out.text(wire::STATUS, "OK");
    }
}

impl ToReply for Error {
    fn write_reply(&self, out: &mut Output) {
        out.text(wire::ERROR, self.as_str());
    }
}

impl<T: ToReply> ToReply for Option<T> {
    fn write_reply(&self, out: &mut Output) {
        match self {
            Some(value) => value.write_reply(out),
            None => out.encoded.push(wire::NULL),
        }
    }
}

impl<T: ToReply> ToReply for Result<T, Error> {
    fn write_reply(&self, out: &mut Output) {
        match self {
            Ok(value) => value.write_reply(out),
            Err(error) => error.write_reply(out),
        }
    }
}

impl<T: ToReply + ?Sized> ToReply for &T {
    fn write_reply(&self, out: &mut Output) {
        (**self).write_reply(out);
    }
}

impl<T: ToReply + ToOwned + ?Sized> ToReply for Cow<'_, T> {
    fn write_reply(&self, out: &mut Output) {
        (**self).write_reply(out);
    }
}

macro_rules! sequence_replies {
    ($($tag:ident [$($generics:tt)*] $sequence:ty),*) => {$(
        impl<T: ToReply, $($generics)*> ToReply for $sequence {
            fn write_reply(&self, out: &mut Output) {
                out.sequence(wire::$tag, self.iter());
            }
        }
    )*};
}
sequence_replies!(
    ARRAY [] [T],
    ARRAY [] Vec<T>,
    ARRAY [const N: usize] [T; N],
    SET [] BTreeSet<T>,
    SET [S] HashSet<T, S>
);

macro_rules! map_replies {
    ($([$($generics:tt)*] $map:ty),*) => {$(
        impl<K: ToReply, V: ToReply, $($generics)*> ToReply for $map {
            fn write_reply(&self, out: &mut Output) {
                out.map(self.len());
                self.iter().for_each(|(key, value)| out.field(key, value));
            }
        }
    )*};
}
map_replies!([] BTreeMap<K, V>, [S] HashMap<K, V, S>);

macro_rules! tuple_replies {
    ($size:literal: $($element:ident $field:tt),*) => {
        impl<$($element: ToReply),*> ToReply for ($($element,)*) {
            fn write_reply(&self, out: &mut Output) {
                out.array($size);
                $(self.$field.write_reply(out);)*
            }
        }
    };
}
for_each_tuple!(tuple_replies);
