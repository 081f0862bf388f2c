//! A token bucket.

use std::time::Duration;

use tenon::{Call, Key, Result};

tenon::library! {
    name = "ratelimit";

    /// Takes tokens from a bucket, and returns [allowed, tokens left].
    fn token_bucket(bucket, rate, capacity, cost);
}

/// The bucket gains `rate` tokens each second.
fn token_bucket(call: &Call, bucket: Key, rate: f64, capacity: f64, cost: f64) -> Result<[i64; 2]> {
    let now = call.time().as_millis() as i64;
    let (stored, at): (Option<f64>, Option<i64>) = call.hmget(bucket, ("tokens", "at"))?;
    let elapsed = (now - at.unwrap_or(now)) as f64;
    let mut tokens = capacity.min(stored.unwrap_or(capacity) + elapsed * rate / 1000.0);

    let allowed = tokens >= cost;
    if allowed {
        tokens -= cost;
    }
    call.hset(bucket, ("tokens", tokens, "at", now))?;
    call.expire(bucket, Duration::from_secs(60))?;
    Ok([allowed.into(), tokens.floor() as i64])
}
