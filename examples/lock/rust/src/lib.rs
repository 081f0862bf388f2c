//! A lock with fencing tokens. A holder can stall past its lease and not know it, so each holder
//! gets a higher token, and the resource refuses lower ones.

use std::time::Duration;

use tenon::{Call, Key, Result, bail};

tenon::library! {
    name = "lock";

    /// Returns the token, or nil while the lock is held.
    fn lock_acquire(lock, counter, owner, lease);
    /// Returns 1, or 0 if the lock is not the owner's.
    fn lock_release(lock, owner);
    /// Stores a value, unless a newer token has been used.
    fn fenced_write(resource, token, value);
}

fn lock_acquire(
    call: &Call,
    lock: Key,
    counter: Key,
    owner: &[u8],
    lease: Duration,
) -> Result<Option<i64>> {
    if !call.set_nx(lock, owner, Some(lease))? {
        return Ok(None);
    }
    call.incr(counter).map(Some)
}

fn lock_release(call: &Call, lock: Key, owner: &[u8]) -> Result<i64> {
    match call.get::<Vec<u8>>(lock)? {
        Some(holder) if holder == owner => call.del(lock),
        _ => Ok(0),
    }
}

fn fenced_write(call: &Call, resource: Key, token: i64, value: &[u8]) -> Result<()> {
    let newest: i64 = call.hget(resource, "token")?.unwrap_or(0);
    if token < newest {
        bail!("STALE token {token} is older than {newest}");
    }
    call.hset(resource, ("token", token, "value", value))?;
    Ok(())
}
