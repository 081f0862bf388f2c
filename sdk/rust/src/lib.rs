//! Write Tenon functions in Rust.
//!
//! A function takes a [`Call`], then its keys and arguments, and returns a [`Result`].
//! [`library!`] lists the functions of a crate:
//!
//! ```
//! use tenon::{Call, Key, Result};
//!
//! tenon::library! {
//!     name = "visits";
//!
//!     /// Counts a visit and greets the visitor.
//!     fn hello(counter, name);
//! }
//!
//! fn hello(call: &Call, counter: Key, name: &str) -> Result<String> {
//!     let visits = call.incr(counter)?;
//!     Ok(format!("Hello, {name}! Visit {visits}."))
//! }
//! ```
//!
//! Give the crate `crate-type = ["cdylib"]`, build it, and load the result:
//!
//! ```text
//! cargo build --release --target wasm32-unknown-unknown
//! redis-cli -x FUNCTION LOAD REPLACE < target/wasm32-unknown-unknown/release/visits.wasm
//! ```
//!
//! No other client's command runs during a call. If the function returns an error, panics or is
//! killed, its writes are undone.
//!
//! On that target `SystemTime::now` and `Instant::now` panic, and `println!` prints nothing: use
//! [`Call::now`] and [`Call::log`]. The `testing` module runs functions under `cargo test`.

#![warn(missing_docs)]

mod args;
mod call;
mod commands;
mod error;
mod host;
mod input;
mod library;
mod number;
mod output;
mod reply;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod value;
mod wire;

pub use args::{Args, ToArgs};
pub use call::{Call, Level};
pub use error::{Error, Result};
pub use input::{FromArg, Key};
pub use library::Library;
pub use output::{Output, ToReply};
pub use reply::{Elements, FromReply, Reply};
pub use value::Value;

/// What [`library!`] expands to. It is no part of the API.
#[doc(hidden)]
pub mod __private {
    #[cfg(target_family = "wasm")]
    pub use crate::host::{export_call, export_describe};
    pub use crate::input::{Input, Parameter};
    pub use crate::library::{Attribute, Function};
}
