use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use crate::Key;
use crate::wire::{self, for_each_integer, for_each_tuple};

/// What can be given to a command as its arguments.
///
/// A string, bytes, number, `bool` (1 or 0) or `Duration` (in milliseconds) is one argument. A
/// tuple, slice, `Vec` or map stands for its elements, and `None` or `()` for no argument.
///
/// ```
/// use tenon::{Args, ToArgs};
///
/// struct Point {
///     x: f64,
///     y: f64,
/// }
///
/// impl ToArgs for Point {
///     fn write_args(&self, args: &mut Args) {
///         ("x", self.x, "y", self.y).write_args(args);
///     }
/// }
/// ```
pub trait ToArgs {
    /// Appends `self` to a command.
    fn write_args(&self, args: &mut Args);
}

/// A command that is being put together.
#[derive(Default)]
pub struct Args {
    pub(crate) encoded: Vec<u8>,
    count: usize,
}

impl Args {
    #[inline(always)]
    pub(crate) fn start(&mut self, command: &str) {
        self.encoded.clear();
        self.count = 0;
        self.text(command.as_bytes());
    }

    #[inline(always)]
    fn text(&mut self, text: &[u8]) {
        self.count += 1;
        wire::put_text(&mut self.encoded, wire::BULK, text);
    }

    #[inline(always)]
    fn word(&mut self, tag: u8, word: [u8; 8]) {
        self.count += 1;
        wire::put_word(&mut self.encoded, tag, word);
    }
}

/// Arguments that follow their number, as the keys of FCALL do.
pub(crate) struct Counted<T>(pub T);

impl<T: ToArgs> ToArgs for Counted<T> {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        0.write_args(args);
        let (end, before) = (args.encoded.len(), args.count);
        self.0.write_args(args);
        let count = (args.count - before) as u64;
        args.encoded[end - 8..end].copy_from_slice(&count.to_le_bytes());
    }
}

macro_rules! text_args {
    ($($text:ty),*) => {$(
        impl ToArgs for $text {
            #[inline(always)]
            fn write_args(&self, args: &mut Args) {
                args.text(self.as_ref());
            }
        }
    )*};
}
text_args!(str, String, [u8], Vec<u8>, Key<'_>);

impl<const N: usize> ToArgs for [u8; N] {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        args.text(self);
    }
}

macro_rules! integer_args {
    ($($integer:ty)*) => {$(
        impl ToArgs for $integer {
            #[allow(irrefutable_let_patterns, clippy::unnecessary_fallible_conversions)]
            #[inline(always)]
            fn write_args(&self, args: &mut Args) {
                if let Ok(n) = i64::try_from(*self) {
                    args.word(wire::INT, n.to_le_bytes());
                } else {
                    self.to_string().write_args(args);
                }
            }
        }
    )*};
}
for_each_integer!(integer_args);

impl ToArgs for f64 {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        args.word(wire::DOUBLE, self.to_le_bytes());
    }
}

impl ToArgs for f32 {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        wire::widen(*self).write_args(args);
    }
}

impl ToArgs for bool {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        i64::from(*self).write_args(args);
    }
}

impl ToArgs for Duration {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        wire::milliseconds(*self).write_args(args);
    }
}

impl ToArgs for () {
    fn write_args(&self, _: &mut Args) {}
}

impl<T: ToArgs + ?Sized> ToArgs for &T {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        (**self).write_args(args);
    }
}

impl<T: ToArgs + ToOwned + ?Sized> ToArgs for Cow<'_, T> {
    #[inline(always)]
    fn write_args(&self, args: &mut Args) {
        (**self).write_args(args);
    }
}

macro_rules! sequence_args {
    ($([$($generics:tt)*] $sequence:ty),*) => {$(
        impl<$($generics)*> ToArgs for $sequence {
            #[inline(always)]
            fn write_args(&self, args: &mut Args) {
                self.iter().for_each(|element| element.write_args(args));
            }
        }
    )*};
}
sequence_args!(
    [T: ToArgs] Option<T>,
    [T: ToArgs] [T],
    [T: ToArgs] Vec<T>,
    [T: ToArgs, const N: usize] [T; N],
    [K: ToArgs, V: ToArgs] BTreeMap<K, V>,
    [K: ToArgs, V: ToArgs, S] HashMap<K, V, S>
);

macro_rules! tuple_args {
    ($size:literal: $($element:ident $field:tt),*) => {
        impl<$($element: ToArgs),*> ToArgs for ($($element,)*) {
            #[inline(always)]
            fn write_args(&self, args: &mut Args) {
                $(self.$field.write_args(args);)*
            }
        }
    };
}
for_each_tuple!(tuple_args);
