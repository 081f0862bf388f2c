//! Under `cargo test`, a function runs in the test's own process, and the ABI's messages travel
//! over a connection from the server. A frame is a kind, an i32 argument, a length, and a message
//! of that length.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, SystemTime};

use crate::{Call, Error, Level, Library, Output, Result};

const DESCRIBE: u8 = b'd';
const COMMAND: u8 = b'x';
const LOG: u8 = b'l';
const PANIC: u8 = b'p';
const RESULT: u8 = b'v';

pub struct Host(TcpStream);

impl Host {
    /// Fails once the server has stopped the call, which closes the connection.
    pub fn command(&self, request: &[u8], reply: &mut Vec<u8>) -> Result<()> {
        let sent = self.send(COMMAND, 0, request);
        match sent.and_then(|()| self.receive(reply)) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::new("ERR the call has ended")),
        }
    }

    pub fn log(&self, level: Level, line: &str) {
        let _ = self.send(LOG, level as i32, line.as_bytes()); // the next command fails too
    }

    pub fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    pub fn time(call: &crate::Call) -> Duration {
        match call.command::<(u64, u32)>("TIME", ()) {
            Ok((seconds, microseconds)) => Duration::new(seconds, microseconds * 1000),
            Err(_) => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
        }
    }

    pub fn fill_random(&self, bytes: &mut [u8]) {
        let filled = File::open("/dev/urandom").and_then(|mut source| source.read_exact(bytes));
        filled.expect("the system has a source of randomness");
    }

    fn send(&self, kind: u8, argument: i32, message: &[u8]) -> io::Result<()> {
        let length = (message.len() as u32).to_le_bytes();
        (&self.0).write_all(&[&[kind][..], &argument.to_le_bytes(), &length, message].concat())
    }

    /// Returns the frame's argument.
    fn receive(&self, message: &mut Vec<u8>) -> io::Result<usize> {
        let mut header = [0; 9];
        (&self.0).read_exact(&mut header)?;
        let [_kind, a, b, c, d, length @ ..] = header;
        message.resize(u32::from_le_bytes(length) as usize, 0);
        (&self.0).read_exact(message)?;
        Ok(u32::from_le_bytes([a, b, c, d]) as usize)
    }
}

/// Answers the server's calls on a connection, until that ends.
pub fn serve_connection(library: &Library, connection: TcpStream) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let call = Call::new(Host(connection));
    let (mut input, mut output) = (Vec::new(), Output::default());
    library.describe(&mut output);
    call.host.send(DESCRIBE, 0, &output.encoded)?;
    loop {
        let position = call.host.receive(&mut input)?;
        let serve = || library.serve(position, &call, &input, &mut output);
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(serve)) {
            let message = super::panic_message(&*payload);
            return call.host.send(PANIC, 0, message.as_bytes());
        }
        call.host.send(RESULT, 0, &output.encoded)?;
    }
}
