//! Functions that never return, to try FUNCTION KILL on.

use tenon::{Call, Key, Result};

tenon::library! {
    name = "runaway";

    fn spin(key);
    fn write_then_spin(key);
}

fn spin(_: &Call, _: Key) -> Result<()> {
    loop {
        std::hint::spin_loop();
    }
}

fn write_then_spin(call: &Call, key: Key) -> Result<()> {
    call.set(key, "unfinished")?;
    spin(call, key)
}
