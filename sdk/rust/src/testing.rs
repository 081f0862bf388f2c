//! Runs a library's functions under `cargo test`, against a real throwaway server.
//!
//! ```no_run
//! # use tenon::{Call, Key, Result};
//! # tenon::library! { name = "visits"; fn hello(counter, name); }
//! # fn hello(call: &Call, counter: Key, name: &str) -> Result<String> { unimplemented!() }
//! # fn main() -> Result<()> {
//! let server = tenon::testing::Server::start(&LIBRARY);
//! let greeting: String = server.fcall("hello", "visits", "ada")?;
//! assert_eq!(greeting, "Hello, ada! Visit 1.");
//! assert_eq!(server.command("GET", "visits"), Ok(1));
//! # Ok(()) }
//! ```
//!
//! The functions run as native code in the test's own process, so breakpoints and coverage work.
//! The server holds each call open meanwhile, so commands, flags and rollback are the real ones.
//! Two environment variables apply:
//!
//! - `TENON_BIN`: the server to start, in place of `tenon` from `PATH`.
//! - `TENON_MODULE`: a compiled module to load, in place of the native functions.

mod client;
mod process;

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::{env, fs, thread};

use crate::args::Counted;
use crate::host::serve_connection;
use crate::{FromReply, Library, Result, ToArgs};
use process::Process;

/// A throwaway server that has the library under test. Dropping it stops it, and a test that
/// panics shows its log.
pub struct Server(Process);

impl Server {
    /// Starts an empty server and loads a library, usually `&LIBRARY`.
    ///
    /// # Panics
    ///
    /// If the server does not start, or refuses the library.
    #[track_caller]
    pub fn start(library: &'static Library) -> Self {
        Self::start_with(library, &[])
    }

    /// [`start`](Self::start), with further flags for `tenon serve`.
    #[track_caller]
    pub fn start_with(library: &'static Library, settings: &[&str]) -> Self {
        let server = Self(Process::start(settings));
        match env::var_os("TENON_MODULE").filter(|module| !module.is_empty()) {
            Some(module) => server.load(module),
            None => {
                let code = format!("#!native name={}\n{}", library.name, serve(library));
                server.load_code(code.as_bytes());
            }
        }
        server
    }

    /// The server's address, for a Redis client.
    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    /// Loads a library from a `.lua` or `.wasm` file, such as one that the functions under test call.
    ///
    /// # Panics
    ///
    /// If the file cannot be read, or the server refuses it.
    #[track_caller]
    pub fn load(&self, path: impl AsRef<Path>) {
        match fs::read(&path) {
            Ok(code) => self.load_code(&code),
            Err(error) => panic!("reading {}: {error}", path.as_ref().display()),
        }
    }

    #[track_caller]
    fn load_code(&self, code: &[u8]) {
        if let Err(error) = self.command::<()>("FUNCTION", ("LOAD", "REPLACE", code)) {
            panic!("loading a library: {error}");
        }
    }

    /// Calls a function, as a client does.
    pub fn fcall<T: FromReply>(
        &self,
        function: &str,
        keys: impl ToArgs,
        args: impl ToArgs,
    ) -> Result<T> {
        self.command("FCALL", (function, Counted(keys), args))
    }

    /// Runs a command on a connection of its own, as [`Call::command`](crate::Call::command) would.
    pub fn command<T: FromReply>(&self, name: &str, args: impl ToArgs) -> Result<T> {
        client::command(self.address(), name, args)
    }
}

/// Returns the address at which a server can reach this process.
fn serve(library: &'static Library) -> SocketAddr {
    let (listener, address) = listen();
    thread::spawn(move || {
        for connection in listener.incoming().map_while(Result::ok) {
            thread::spawn(move || serve_connection(library, connection));
        }
    });
    address
}

fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
    let address = listener.local_addr().expect("a listener has an address");
    (listener, address)
}
