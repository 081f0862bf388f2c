use std::fmt;
use std::time::Duration;

use crate::number::{parse, parse_float, parse_integer};
use crate::reply::quoted;
use crate::wire::{self, for_each_integer};
use crate::{Elements, Error, Reply, Result};

/// The name of a key. A parameter of this type takes one of the call's keys, and any other takes
/// one of its arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key<'a>(pub &'a [u8]);

impl Key<'_> {
    /// The name of a related key. Unlike `format!`, it keeps bytes that are not UTF-8.
    ///
    /// ```
    /// assert_eq!(tenon::Key(b"lock").with_suffix(":fence"), b"lock:fence");
    /// ```
    pub fn with_suffix(self, suffix: impl AsRef<[u8]>) -> Vec<u8> {
        [self.0, suffix.as_ref()].concat()
    }
}

impl AsRef<[u8]> for Key<'_> {
    fn as_ref(&self) -> &[u8] {
        self.0
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self.0).fmt(f)
    }
}

impl fmt::Debug for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key(\"{}\")", self.0.escape_ascii())
    }
}

/// What a function's parameter can be: a [`Key`], a string, bytes, a number, a `bool`, or a
/// `Duration` (given in milliseconds). An `Option` of one may be left out, and a `Vec` takes all
/// that remain.
///
/// ```
/// enum Order {
///     Ascending,
///     Descending,
/// }
///
/// impl tenon::FromArg<'_> for Order {
///     const EXPECTED: &'static str = "asc or desc";
///
///     fn from_arg(arg: &[u8]) -> Option<Self> {
///         match arg {
///             b"asc" => Some(Order::Ascending),
///             b"desc" => Some(Order::Descending),
///             _ => None,
///         }
///     }
/// }
/// ```
pub trait FromArg<'a>: Sized {
    /// What the error for a malformed argument says that it must be.
    const EXPECTED: &'static str;

    #[doc(hidden)]
    const IS_KEY: bool = false;

    /// Converts an argument, unless it is malformed.
    fn from_arg(arg: &'a [u8]) -> Option<Self>;
}

macro_rules! from_arg {
    ($($target:ty, $expected:expr, |$arg:ident| $convert:expr;)*) => {$(
        impl<'a> FromArg<'a> for $target {
            const EXPECTED: &'static str = $expected;

            fn from_arg($arg: &'a [u8]) -> Option<Self> {
                $convert
            }
        }
    )*};
}

from_arg! {
    &'a [u8], "bytes", |arg| Some(arg);
    Vec<u8>, "bytes", |arg| Some(arg.to_vec());
    &'a str, "UTF-8 text", |arg| wire::utf8(arg);
    String, "UTF-8 text", |arg| wire::utf8(arg).map(str::to_owned);
    f32, "a number", |arg| parse(arg).filter(|n: &f32| !n.is_nan());
    f64, "a number", |arg| parse_float(arg).filter(|n| !n.is_nan());
    Duration, "a number of milliseconds", |arg| parse_integer(arg).map(Duration::from_millis);
    bool, "1, 0, true or false", |arg| match arg {
        _ if arg == b"1" || arg.eq_ignore_ascii_case(b"true") => Some(true),
        _ if arg == b"0" || arg.eq_ignore_ascii_case(b"false") => Some(false),
        _ => None,
    };
}

macro_rules! integers_from_args {
    ($($integer:ty)*) => {
        from_arg! {$(
            $integer, concat!("an integer of type ", stringify!($integer)), |arg| parse_integer(arg);
        )*}
    };
}
for_each_integer!(integers_from_args);

impl<'a> FromArg<'a> for Key<'a> {
    const EXPECTED: &'static str = "a key";
    const IS_KEY: bool = true;

    fn from_arg(arg: &'a [u8]) -> Option<Self> {
        Some(Key(arg))
    }
}

/// The keys and arguments that a call's parameters have not taken yet.
pub struct Input<'a> {
    function: &'a str,
    /// The arguments and then the keys, each with how many were given.
    lists: [(Elements<'a>, usize); 2],
}

const NOUNS: [&str; 2] = ["argument", "key"];

impl<'a> Input<'a> {
    #[inline(always)]
    pub(crate) fn new(function: &'a str, encoded: &'a [u8]) -> Self {
        let (keys, args) = wire::split(encoded);
        let lists = [args, keys].map(|list| {
            let (rest, left) = (Reply(list).contents(), wire::length(list));
            (Elements { rest, left }, left)
        });
        Self { function, lists }
    }

    #[inline(always)]
    fn next<T: FromArg<'a>>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(arg) = self.lists[usize::from(T::IS_KEY)].0.next() else {
            return Ok(None);
        };
        let malformed = || {
            let (expected, got) = (T::EXPECTED, quoted(arg.contents()));
            self.error(format_args!(
                "argument '{name}' must be {expected}, not {got}"
            ))
        };
        T::from_arg(arg.contents()).map(Some).ok_or_else(malformed)
    }

    /// Fails if a key or an argument is left over.
    #[inline]
    pub fn finish(&self) -> Result<()> {
        for ((left, given), noun) in self.lists.iter().zip(NOUNS).rev() {
            if left.len() > 0 {
                let taken = given - left.len();
                let problem = format_args!("too many {noun}s: it takes {taken}, and got {given}");
                return Err(self.error(problem));
            }
        }
        Ok(())
    }

    #[cold]
    fn error(&self, problem: fmt::Arguments) -> Error {
        Error::new(format!("ERR Function '{}': {problem}", self.function))
    }
}

/// A parameter that takes one, at most one, or all of the keys or arguments.
#[diagnostic::on_unimplemented(
    message = "a function's parameter cannot be of type `{Self}`",
    note = "use `Key`, `&str`, `&[u8]`, a number, `bool`, `Duration` or your own `tenon::FromArg`, or an `Option` or `Vec` of one"
)]
pub trait Parameter<'a>: Sized {
    /// Takes the parameter called `name` from the input.
    fn take(input: &mut Input<'a>, name: &str) -> Result<Self>;
}

impl<'a, T: FromArg<'a>> Parameter<'a> for T {
    #[inline(always)]
    fn take(input: &mut Input<'a>, name: &str) -> Result<T> {
        let noun = NOUNS[usize::from(T::IS_KEY)];
        let taken = input.next(name)?;
        taken.ok_or_else(|| input.error(format_args!("{noun} '{name}' is missing")))
    }
}

impl<'a, T: FromArg<'a>> Parameter<'a> for Option<T> {
    fn take(input: &mut Input<'a>, name: &str) -> Result<Self> {
        input.next(name)
    }
}

impl<'a, T: FromArg<'a>> Parameter<'a> for Vec<T> {
    fn take(input: &mut Input<'a>, name: &str) -> Result<Self> {
        let mut all = Vec::with_capacity(input.lists[usize::from(T::IS_KEY)].0.len());
        while let Some(next) = input.next(name)? {
            all.push(next);
        }
        Ok(all)
    }
}
