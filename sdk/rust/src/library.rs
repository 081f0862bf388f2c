use crate::input::Input;
use crate::{Call, Output, Result, ToReply};

/// Declares the crate's library: its name, and its functions with their parameters.
///
/// Each function is an ordinary one that takes a [`&Call`](Call) and then parameters that are
/// [`FromArg`](crate::FromArg), and returns a [`Result`] of something that is [`ToReply`]. When a
/// key or argument is missing, malformed or left over, the function does not run, and the caller
/// gets an error with the name given here.
///
/// A doc comment is the description that `FUNCTION LIST` shows. An attribute is a flag:
///
/// | Attribute | Meaning |
/// |---|---|
/// | `#[no_writes]` | Refuses the function's writes, and lets `FCALL_RO` and replicas run it. |
/// | `#[not_atomic]` | Keeps the writes of a call that returns an error. A panic or a kill still undoes them. |
/// | `#[allow_oom]` | Lets the function run when the server is out of memory. |
/// | `#[allow_stale]` | Lets the function run on a replica that has lost its primary. |
/// | `#[no_cluster]`, `#[allow_cross_slot_keys]` | Accepted, and change nothing. |
///
/// The macro defines `static LIBRARY: Library`, for tests to start a server with.
///
/// ```
/// use tenon::{Call, Key, Result};
///
/// tenon::library! {
///     name = "scores";
///
///     /// Adds points to a player's score.
///     fn award(board, player, points);
///
///     /// Lists the best players: ten, unless a count is given.
///     #[no_writes]
///     fn leaders(board, count);
/// }
///
/// fn award(call: &Call, board: Key, player: &str, points: f64) -> Result<f64> {
///     call.zincr_by(board, points, player)
/// }
///
/// fn leaders(call: &Call, board: Key, count: Option<i64>) -> Result<Vec<(String, f64)>> {
///     call.zrevrange(board, 0, count.unwrap_or(10) - 1)
/// }
/// ```
#[macro_export]
macro_rules! library {
    (
        name = $name:expr;
        $($(#[$($attribute:tt)*])* fn $function:ident($($parameter:ident),* $(,)?);)+
    ) => {
        /// This crate's Tenon functions.
        pub static LIBRARY: $crate::Library = $crate::Library {
            name: $name,
            functions: &[$($crate::__private::Function {
                name: ::core::stringify!($function),
                attributes: &[$($crate::__attribute!($($attribute)*)),*],
                run: |call, input, output| {
                    let function = $function;
                    $(
                        let name = ::core::stringify!($parameter);
                        let $parameter = $crate::__private::Parameter::take(input, name)?;
                    )*
                    input.finish()?;
                    $crate::ToReply::write_reply(&function(call, $($parameter),*)?, output);
                    ::core::result::Result::Ok(())
                },
            }),+],
        };

        #[cfg(target_family = "wasm")]
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn tenon_describe() -> u64 {
                $crate::__private::export_describe(&LIBRARY)
            }

            #[unsafe(no_mangle)]
            extern "C" fn tenon_call(position: usize, input_length: usize) -> u64 {
                $crate::__private::export_call(&LIBRARY, position, input_length)
            }
        };
    };
}

#[doc(hidden)]
#[macro_export]
#[rustfmt::skip]
macro_rules! __attribute {
    (doc = $line:expr) => { $crate::__private::Attribute::Doc($line) };
    (not_atomic) => { $crate::__private::Attribute::NotAtomic };
    (no_writes) => { $crate::__private::Attribute::Flag("no-writes") };
    (allow_oom) => { $crate::__private::Attribute::Flag("allow-oom") };
    (allow_stale) => { $crate::__private::Attribute::Flag("allow-stale") };
    (no_cluster) => { $crate::__private::Attribute::Flag("no-cluster") };
    (allow_cross_slot_keys) => { $crate::__private::Attribute::Flag("allow-cross-slot-keys") };
    ($($other:tt)*) => {
        ::core::compile_error!(::core::concat!(
            "`", ::core::stringify!($($other)*), "` is not a flag: use no_writes, not_atomic, ",
            "allow_oom, allow_stale, no_cluster or allow_cross_slot_keys"
        ))
    };
}

/// The functions that [`library!`] declares.
pub struct Library {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub functions: &'static [Function],
}

/// One function of a [`Library`].
pub struct Function {
    /// What FCALL knows it by.
    pub name: &'static str,
    /// What is written above it.
    pub attributes: &'static [Attribute],
    /// Takes its parameters, calls it and writes its reply.
    pub run: fn(&Call, &mut Input, &mut Output) -> Result<()>,
}

/// Something written above a function.
pub enum Attribute {
    /// A line of its description.
    Doc(&'static str),
    /// A flag, as the server spells it.
    Flag(&'static str),
    /// The absence of the flag `atomic`.
    NotAtomic,
}

impl Library {
    /// Writes the manifest.
    pub(crate) fn describe(&self, out: &mut Output) {
        out.map(2);
        out.field("library", self.name);
        out.field("functions", self.functions);
    }

    /// Runs one call, and replaces `out` with its result.
    pub(crate) fn serve(&self, position: usize, call: &Call, input: &[u8], out: &mut Output) {
        let function = &self.functions[position];
        out.encoded.clear();
        if let Err(error) = (function.run)(call, &mut Input::new(function.name, input), out) {
            error.write_reply(out);
        }
    }
}

impl ToReply for Function {
    fn write_reply(&self, out: &mut Output) {
        let (mut lines, mut flags) = (Vec::new(), vec!["atomic"]);
        for attribute in self.attributes {
            match attribute {
                Attribute::Doc(line) => lines.push(line.trim()),
                Attribute::Flag(flag) => flags.push(flag),
                Attribute::NotAtomic => flags.retain(|flag| *flag != "atomic"),
            }
        }
        out.map(3);
        out.field("name", self.name);
        out.field("description", lines.join(" "));
        out.field("flags", flags);
    }
}
