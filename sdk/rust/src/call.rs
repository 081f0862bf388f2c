use std::cell::Cell;
use std::fmt::Display;
use std::time::{Duration, SystemTime};

use crate::args::Counted;
use crate::host::Host;
use crate::{Args, FromReply, Reply, Result, ToArgs};

/// A function's handle on the server.
///
/// [`command`](Self::command) runs any command. The methods that are named after a command are
/// shorthands for it.
pub struct Call {
    pub(crate) host: Host,
    /// Each command takes these and puts them back, so that they are allocated once.
    buffers: Cell<Option<Box<Buffers>>>,
}

type Buffers = (Args, Vec<u8>);

/// The importance of a log line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Detail, which the server's log leaves out by default.
    Debug = -4,
    /// An ordinary event.
    Info = 0,
    /// Something unexpected.
    Warn = 4,
    /// A failure.
    Error = 8,
}

impl Call {
    pub(crate) fn new(host: Host) -> Self {
        Self {
            host,
            buffers: Cell::default(),
        }
    }

    /// Runs any command, and converts its reply. An error reply is an `Err`.
    ///
    /// ```
    /// # fn example(call: &tenon::Call) -> tenon::Result<()> {
    /// let old: Option<String> = call.command("SET", ("greeting", "hello", "GET"))?;
    /// let (cursor, keys): (u64, Vec<String>) = call.command("SCAN", (0, "COUNT", 100))?;
    /// # Ok(()) }
    /// ```
    #[inline(always)]
    pub fn command<T: FromReply>(&self, name: &str, args: impl ToArgs) -> Result<T> {
        self.command_with(name, args, T::from_reply)
    }

    /// Runs a command and lends its reply to `read`, which can look at strings without copying them.
    ///
    /// ```
    /// # fn example(call: &tenon::Call) -> tenon::Result<()> {
    /// let lines = call.command_with("GET", "poem", |poem| Ok(poem.as_str()?.lines().count()))?;
    /// # Ok(()) }
    /// ```
    #[inline(always)]
    pub fn command_with<T>(
        &self,
        name: &str,
        args: impl ToArgs,
        read: impl FnOnce(Reply) -> Result<T>,
    ) -> Result<T> {
        let mut buffers = self.buffers.take().unwrap_or_default();
        let (request, reply) = &mut *buffers;
        request.start(name);
        args.write_args(request);
        self.host.command(&request.encoded, reply)?;
        let result = Reply(reply).checked().and_then(read);
        self.buffers.set(Some(buffers));
        result
    }

    /// Runs a function of any library, in any language, inside this call. If an atomic callee
    /// fails, only its own writes are undone.
    ///
    /// ```
    /// # fn example(call: &tenon::Call) -> tenon::Result<()> {
    /// let (allowed, _left): (bool, i64) = call.fcall("token_bucket", "bucket:ada", (10, 100, 1))?;
    /// # Ok(()) }
    /// ```
    pub fn fcall<T: FromReply>(
        &self,
        function: &str,
        keys: impl ToArgs,
        args: impl ToArgs,
    ) -> Result<T> {
        self.command("FCALL", (function, Counted(keys), args))
    }

    /// Writes a line to the server's log.
    ///
    /// ```
    /// # fn example(call: &tenon::Call, user: &str) {
    /// call.log(tenon::Level::Info, format_args!("{user} signed in"));
    /// # }
    /// ```
    pub fn log(&self, level: Level, line: impl Display) {
        self.host.log(level, &line.to_string());
    }

    /// The real time. `SystemTime::now` has no clock to read in WebAssembly.
    pub fn now(&self) -> SystemTime {
        self.host.now()
    }

    /// The time since 1970 as the TIME command gives it: it stands still during a call, and keys
    /// expire by it.
    #[inline]
    pub fn time(&self) -> Duration {
        Host::time(self)
    }

    /// Fills `bytes` from the system's secure source of randomness.
    pub fn fill_random(&self, bytes: &mut [u8]) {
        self.host.fill_random(bytes);
    }

    /// A random number, from the same source.
    pub fn random(&self) -> u64 {
        let mut bytes = [0; 8];
        self.fill_random(&mut bytes);
        u64::from_le_bytes(bytes)
    }
}
