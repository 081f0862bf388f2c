//! The whole of the WebAssembly ABI.

use std::cell::RefCell;
use std::panic::PanicHookInfo;
use std::time::{Duration, SystemTime};

use crate::{Call, Level, Library, Output, Result};

#[link(wasm_import_module = "tenon_v1")]
unsafe extern "C" {
    #[link_name = "read"]
    fn host_read(to: *mut u8);
    #[link_name = "command"]
    fn host_command(request: *const u8, length: usize, reply: *mut u8, capacity: usize) -> usize;
    #[link_name = "log"]
    fn host_log(level: i32, line: *const u8, length: usize);
    #[link_name = "panic"]
    fn host_panic(message: *const u8, length: usize);
    #[link_name = "now"]
    safe fn host_now() -> u64;
    #[link_name = "time"]
    safe fn host_time() -> u64;
    #[link_name = "random"]
    fn host_random(to: *mut u8, length: usize);
}

pub struct Host;

impl Host {
    #[inline]
    pub fn command(&self, request: &[u8], reply: &mut Vec<u8>) -> Result<()> {
        let room = reply.capacity();
        // SAFETY: the server reads the request, and writes at most `room` bytes.
        let length =
            unsafe { host_command(request.as_ptr(), request.len(), reply.as_mut_ptr(), room) };
        if length > room {
            read_pending(reply, length);
        } else {
            // SAFETY: the reply fitted, so the server wrote it.
            unsafe { reply.set_len(length) };
        }
        Ok(())
    }

    pub fn log(&self, level: Level, line: &str) {
        // SAFETY: the server only reads the line.
        unsafe { host_log(level as i32, line.as_ptr(), line.len()) }
    }

    pub fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(host_now())
    }

    #[inline]
    pub fn time(_: &Call) -> Duration {
        Duration::from_nanos(host_time())
    }

    pub fn fill_random(&self, bytes: &mut [u8]) {
        // SAFETY: the server writes exactly this range.
        unsafe { host_random(bytes.as_mut_ptr(), bytes.len()) }
    }
}

fn read_pending(to: &mut Vec<u8>, length: usize) {
    to.clear();
    to.reserve(length);
    // SAFETY: the server announced a message of this length, and writes all of it.
    unsafe {
        host_read(to.as_mut_ptr());
        to.set_len(length);
    }
}

/// What an instance keeps from one call to the next.
struct Guest {
    call: Call,
    input: Vec<u8>,
    output: Output,
}

thread_local! {
    static GUEST: RefCell<Guest> = RefCell::new(Guest {
        call: Call::new(Host),
        input: Vec::new(),
        output: Output::default(),
    });
}

/// The body of `tenon_describe`.
pub fn export_describe(library: &Library) -> u64 {
    std::panic::set_hook(Box::new(report_panic));
    GUEST.with_borrow_mut(|guest| {
        library.describe(&mut guest.output);
        locate(&guest.output)
    })
}

/// The body of `tenon_call`.
pub fn export_call(library: &Library, position: usize, input_length: usize) -> u64 {
    GUEST.with_borrow_mut(|guest| {
        read_pending(&mut guest.input, input_length);
        library.serve(position, &guest.call, &guest.input, &mut guest.output);
        locate(&guest.output)
    })
}

fn locate(output: &Output) -> u64 {
    ((output.encoded.as_ptr() as u64) << 32) | output.encoded.len() as u64
}

/// Passes on a panic's message, which the trap that follows would lose.
fn report_panic(panic: &PanicHookInfo) {
    let cause = super::panic_message(panic.payload());
    let message = match panic.location() {
        _ if cause.starts_with("time not implemented") => {
            "SystemTime::now and Instant::now have no clock here: use Call::now".into()
        }
        Some(at) => format!("{cause}, at {}:{}", at.file(), at.line()),
        None => cause.into(),
    };
    // SAFETY: the server only reads the message.
    unsafe { host_panic(message.as_ptr(), message.len()) }
}
