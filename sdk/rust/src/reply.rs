use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use crate::number::{parse_float, parse_integer};
use crate::wire::{self, for_each_integer, for_each_tuple};
use crate::{Error, Result};

/// What a command's reply can be read as.
///
/// Numbers are read from strings too. Only an `Option` takes null, `()` takes anything, and
/// [`Value`](crate::Value) keeps the exact shape. Only the owning types, such as `String` and
/// `Vec`, allocate.
///
/// ```
/// use tenon::{FromReply, Reply, Result};
///
/// struct Point {
///     x: f64,
///     y: f64,
/// }
///
/// impl FromReply for Point {
///     fn from_reply(reply: Reply) -> Result<Self> {
///         let (x, y) = reply.read()?;
///         Ok(Point { x, y })
///     }
/// }
/// ```
pub trait FromReply: Sized {
    /// Converts a reply.
    fn from_reply(reply: Reply) -> Result<Self>;
}

/// A command's reply, or a part of one, where the server put it.
#[derive(Clone, Copy)]
pub struct Reply<'a>(pub(crate) &'a [u8]);

impl<'a> Reply<'a> {
    /// Converts the reply.
    pub fn read<T: FromReply>(self) -> Result<T> {
        T::from_reply(self)
    }

    /// Whether the reply is null, as that for a missing key is.
    pub fn is_null(self) -> bool {
        self.tag() == wire::NULL
    }

    /// The bytes of a string.
    pub fn as_bytes(self) -> Result<&'a [u8]> {
        self.text().ok_or_else(|| self.is_not("a string"))
    }

    #[inline(always)]
    fn text(self) -> Option<&'a [u8]> {
        match self.tag() {
            wire::BULK | wire::STATUS | wire::BIG_NUMBER => Some(self.contents()),
            wire::VERBATIM => Some(&self.contents()[wire::FORMAT..]),
            _ => None,
        }
    }

    /// The text of a string that is UTF-8.
    pub fn as_str(self) -> Result<&'a str> {
        wire::utf8(self.as_bytes()?).ok_or_else(|| self.is_not("UTF-8: read it as bytes"))
    }

    /// The elements of an array or set, or a map's keys and values in turn.
    #[inline(always)]
    pub fn elements(self) -> Result<Elements<'a>> {
        match self.tag() {
            wire::ARRAY | wire::SET | wire::MAP => Ok(Elements {
                rest: self.contents(),
                left: wire::children(self.0),
            }),
            _ => Err(self.is_not("an array")),
        }
    }

    pub(crate) fn tag(self) -> u8 {
        self.0[0]
    }

    pub(crate) fn contents(self) -> &'a [u8] {
        &self.0[wire::HEADER..]
    }

    pub(crate) fn int(self) -> i64 {
        i64::from_le_bytes(wire::word(self.0))
    }

    pub(crate) fn double(self) -> f64 {
        f64::from_le_bytes(wire::word(self.0))
    }

    /// Turns an error reply into an `Err`.
    #[inline(always)]
    pub(crate) fn checked(self) -> Result<Self> {
        match self.tag() {
            wire::ERROR => Err(self.is_not("a value")),
            _ => Ok(self),
        }
    }

    /// Keys and values: those of a map, an array's elements two by two, or an array of pairs.
    pub(crate) fn pairs<K: FromReply, V: FromReply, C: FromIterator<(K, V)>>(self) -> Result<C> {
        let mut elements = self.elements()?;
        let pairs = std::iter::from_fn(|| {
            let first = elements.next()?;
            if self.tag() == wire::ARRAY && first.tag() == wire::ARRAY {
                return Some(first.read());
            }
            Some(match elements.next() {
                Some(second) => first.read().and_then(|key| Ok((key, second.read()?))),
                None => Err(self.is_not("keys and values")),
            })
        });
        pairs.collect()
    }

    #[inline]
    fn parse<T>(self, what: &str, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        let parsed = self.text().and_then(parse);
        parsed.ok_or_else(|| self.is_not(what))
    }

    #[inline(always)]
    fn exactly(self, length: usize) -> Result<Elements<'a>> {
        match self.elements()? {
            elements if elements.len() == length => Ok(elements),
            _ => Err(self.is_not(&format!("an array of {length}"))),
        }
    }

    #[cold]
    fn is_not(self, what: &str) -> Error {
        let found = match self.tag() {
            wire::ERROR => return Error::new(String::from_utf8_lossy(self.contents())),
            wire::NULL => return Error::new("ERR the reply is nil: read it as an Option"),
            wire::INT => self.int().to_string(),
            wire::BOOL => "of a boolean".into(),
            wire::DOUBLE => "of a double".into(),
            wire::ARRAY | wire::SET | wire::MAP => {
                format!("of {} elements", wire::children(self.0))
            }
            _ => quoted(self.contents()),
        };
        Error::new(format!("ERR the reply {found} is not {what}"))
    }
}

/// The start of some bytes, for an error to show.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(64)]);
    format!("{start:?}")
}

/// The iterator of [`Reply::elements`].
#[derive(Clone)]
pub struct Elements<'a> {
    pub(crate) rest: &'a [u8],
    pub(crate) left: usize,
}

impl<'a> Iterator for Elements<'a> {
    type Item = Reply<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Reply<'a>> {
        self.left = self.left.checked_sub(1)?;
        let (first, rest) = wire::split(self.rest);
        self.rest = rest;
        Some(Reply(first))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Elements<'_> {}

impl FromReply for () {
    fn from_reply(_: Reply) -> Result<()> {
        Ok(())
    }
}

macro_rules! integers_from_replies {
    ($($integer:ty)*) => {$(
        impl FromReply for $integer {
            #[allow(clippy::unnecessary_fallible_conversions)]
            #[inline]
            fn from_reply(reply: Reply) -> Result<Self> {
                let what = concat!("an integer of type ", stringify!($integer));
                match reply.tag() {
                    wire::INT => reply.int().try_into().map_err(|_| reply.is_not(what)),
                    wire::BOOL => Ok(Self::from(reply.0[1] != 0)),
                    _ => reply.parse(what, parse_integer),
                }
            }
        }
    )*};
}
for_each_integer!(integers_from_replies);

impl FromReply for f64 {
    fn from_reply(reply: Reply) -> Result<f64> {
        match reply.tag() {
            wire::DOUBLE => Ok(reply.double()),
            wire::INT => Ok(reply.int() as f64),
            _ => reply.parse("a number", parse_float),
        }
    }
}

impl FromReply for f32 {
    fn from_reply(reply: Reply) -> Result<f32> {
        Ok(f64::from_reply(reply)? as f32)
    }
}

/// A status such as `OK` is true, and so is an integer other than 0. Null is false.
impl FromReply for bool {
    fn from_reply(reply: Reply) -> Result<bool> {
        match reply.tag() {
            wire::NULL => Ok(false),
            wire::STATUS => Ok(true),
            _ => Ok(i64::from_reply(reply)? != 0),
        }
    }
}

impl FromReply for String {
    fn from_reply(reply: Reply) -> Result<String> {
        match reply.tag() {
            wire::INT => Ok(reply.int().to_string()),
            _ => reply.as_str().map(str::to_owned),
        }
    }
}

impl FromReply for Vec<u8> {
    fn from_reply(reply: Reply) -> Result<Vec<u8>> {
        reply.as_bytes().map(<[u8]>::to_vec)
    }
}

impl<T: FromReply> FromReply for Option<T> {
    fn from_reply(reply: Reply) -> Result<Self> {
        (!reply.is_null()).then(|| reply.read()).transpose()
    }
}

impl<T: FromReply> FromReply for Vec<T> {
    fn from_reply(reply: Reply) -> Result<Self> {
        let elements = reply.elements()?;
        let mut all = Vec::with_capacity(elements.len());
        for element in elements {
            all.push(element.read()?);
        }
        Ok(all)
    }
}

impl<T: FromReply, const N: usize> FromReply for [T; N] {
    fn from_reply(reply: Reply) -> Result<Self> {
        let mut all = [const { None }; N];
        for (slot, element) in all.iter_mut().zip(reply.exactly(N)?) {
            *slot = Some(element.read()?);
        }
        Ok(all.map(|slot| slot.expect("the length was checked")))
    }
}

impl<T: FromReply + Ord> FromReply for BTreeSet<T> {
    fn from_reply(reply: Reply) -> Result<Self> {
        reply.elements()?.map(Reply::read).collect()
    }
}

impl<T: FromReply + Eq + Hash, S: BuildHasher + Default> FromReply for HashSet<T, S> {
    fn from_reply(reply: Reply) -> Result<Self> {
        reply.elements()?.map(Reply::read).collect()
    }
}

impl<K: FromReply + Ord, V: FromReply> FromReply for BTreeMap<K, V> {
    fn from_reply(reply: Reply) -> Result<Self> {
        reply.pairs()
    }
}

impl<K: FromReply + Eq + Hash, V: FromReply, S: BuildHasher + Default> FromReply
    for HashMap<K, V, S>
{
    fn from_reply(reply: Reply) -> Result<Self> {
        reply.pairs()
    }
}

macro_rules! tuples_from_replies {
    ($size:literal: $($element:ident $field:tt),*) => {
        impl<$($element: FromReply),*> FromReply for ($($element,)*) {
            fn from_reply(reply: Reply) -> Result<Self> {
                let mut elements = reply.exactly($size)?;
                Ok(($($element::from_reply(elements.next().expect("the length was checked"))?,)*))
            }
        }
    };
}
for_each_tuple!(tuples_from_replies);
