//! The library that the runtime's tests load. ../goguest has the same functions.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tenon::{Call, Error, Key, Level, Result, ToReply, Value, bail};

tenon::library! {
    name = "rustguest";

    /// Runs a
    /// command.
    fn rust_do(name, args);
    #[no_writes]
    #[allow_stale]
    fn rust_read(name, args);
    fn rust_fail(name, args);
    #[not_atomic]
    fn rust_fail_loosely(name, args);
    fn rust_try(key, name, args);
    fn rust_echo(data);
    fn rust_typed(key, max_count, ratio, on, ttl, label, rest);
    fn rust_shapes();
    fn rust_helpers();
    fn rust_count();
    fn rust_panic(key);
    fn rust_grow(key, megabytes);
    fn rust_recurse(depth);
    fn rust_world();
    fn rust_system_time();
}

use rust_do as rust_read;
use rust_fail as rust_fail_loosely;

fn rust_do(call: &Call, name: &str, args: Vec<&[u8]>) -> Result<Value> {
    call.command(name, args)
}

fn rust_fail(call: &Call, name: &str, args: Vec<&[u8]>) -> Result<()> {
    rust_do(call, name, args)?;
    bail!("FAILED on purpose")
}

/// Counts in a key before and after a command, and returns its error's code.
fn rust_try(call: &Call, key: Key, name: &str, args: Vec<&[u8]>) -> Result<String> {
    call.incr(key)?;
    let error = rust_do(call, name, args).err();
    call.incr(key)?;
    Ok(error.map(|e| e.code().to_owned()).unwrap_or_default())
}

fn rust_echo<'a>(_: &Call, data: &'a [u8]) -> Result<&'a [u8]> {
    Ok(data)
}

#[allow(clippy::too_many_arguments)]
fn rust_typed<'a>(
    _: &Call,
    key: Key<'a>,
    max_count: i16,
    ratio: f64,
    on: bool,
    ttl: Duration,
    label: Option<&'a str>,
    rest: Vec<u32>,
) -> Result<impl ToReply + use<'a>> {
    Ok((key, max_count, ratio, on, ttl, label, rest))
}

fn rust_shapes(_: &Call) -> Result<impl ToReply + use<>> {
    let verbatim = Value::Verbatim {
        format: *b"mkd",
        text: "# hi".into(),
    };
    let numbers = (None::<i64>, true, i64::MIN, 1.5, f64::NEG_INFINITY, 0.1f32);
    let status = Value::Status("FINE".into());
    let texts = (
        b"a\r\n\0\xff",
        status,
        Error::new("OOPS nested"),
        u64::MAX,
        verbatim,
    );
    let map = BTreeMap::from([("b", 2), ("a", 1)]);
    Ok((
        numbers,
        texts,
        [vec![], vec![1]],
        map,
        BTreeSet::from(["x"]),
    ))
}

/// Runs each typed helper on an empty keyspace.
fn rust_helpers(c: &Call) -> Result<[String; 0]> {
    let hour = Duration::from_secs(3600);
    let text = |text: &str| text.to_owned();
    c.set("s", 1.5)?;
    assert_eq!(c.get("s")?, Some(1.5));
    assert_eq!(c.incr_by_float("s", 2.5)?, 4.0);
    assert_eq!((c.incr("s")?, c.incr_by("s", -7)?), (5, -2));
    assert_eq!(c.append("s", true)?, 3);
    assert_eq!(c.mget(["s", "missing"]), Ok([Some(-21), None]));
    assert!(!c.set_nx("s", "x", None)? && c.set_nx("t", "x", Some(hour))?);
    assert_eq!(c.ttl("t")?, Some(hour));
    assert!(c.persist("t")? && c.ttl("t")?.is_none());
    c.set_ex("t", b"y", hour)?;
    assert!(c.expire("t", hour)?);
    c.rename("t", "u")?;
    assert_eq!(c.key_type("u")?, "string");
    assert_eq!(c.get_del("u")?, Some(b"y".to_vec()));
    assert!(c.expire_at("s", UNIX_EPOCH)? && !c.exists("s")?);
    assert_eq!(c.publish("news", "hello")?, 0);

    assert_eq!(c.hset("h", BTreeMap::from([("a", 1), ("b", 2)]))?, 2);
    assert_eq!(c.hincr_by("h", "a", 10)?, 11);
    assert_eq!(c.hget("h", "b")?, Some(2));
    assert_eq!(c.hmget("h", ("z", "a")), Ok((None::<i64>, text("11"))));
    assert_eq!(
        c.hget_all("h"),
        Ok(BTreeMap::from([(text("a"), 11), (text("b"), 2)]))
    );
    assert_eq!(
        (c.hdel("h", ["a", "z"])?, c.hexists("h", "b")?, c.hlen("h")?),
        (1, true, 1)
    );

    assert_eq!(
        (
            c.rpush("l", [2, 3, 2])?,
            c.lpush("l", (1, 0))?,
            c.lrem("l", 0, 2)?
        ),
        (3, 5, 2)
    );
    assert_eq!(c.lrange::<i64>("l", 0, -1)?, [0, 1, 3]);
    assert_eq!(c.lpop("l")?, Some(0));
    c.ltrim("l", 0, 0)?;
    assert_eq!((c.llen("l")?, c.rpop("l")?), (1, Some(1)));

    assert_eq!(
        (
            c.sadd("set", ("a", "b"))?,
            c.srem("set", "a")?,
            c.scard("set")?
        ),
        (2, 1, 1)
    );
    assert!(c.sismember("set", "b")? && c.smembers::<String>("set")? == ["b"]);

    assert!(c.zadd("z", 1.0, 1)? && c.zadd("z", f64::INFINITY, 3)?);
    assert_eq!(c.zincr_by("z", 2.5, 2)?, 2.5);
    assert_eq!(
        (c.zscore("z", 2)?, c.zrank("z", "missing")?),
        (Some(2.5), None)
    );
    assert_eq!(c.zrange("z", 0, 1)?, [(1, 1.0), (2, 2.5)]);
    assert_eq!(c.zrevrange("z", 0, 0)?, [(3, f64::INFINITY)]);
    assert_eq!(c.zrange_by_score("z", f64::NEG_INFINITY, 2.0)?, [(1, 1.0)]);
    assert_eq!(c.zpop_min("z", 1)?, [(1, 1.0)]);
    assert_eq!(
        (
            c.zrem_range_by_score("z", 2.0, 3.0)?,
            c.zcard("z")?,
            c.zrem("z", 3)?
        ),
        (1, 1, 1)
    );

    let id = c.xadd("x", ("f", 7))?;
    assert_eq!(
        c.xrange("x", "-", "+")?,
        [(id.clone(), BTreeMap::from([(text("f"), 7)]))]
    );
    assert_eq!(
        (c.xlen("x")?, c.xdel("x", id)?, c.del(["h", "set", "x"])?),
        (1, 1, 3)
    );
    Ok([])
}

/// Shows whether the instance was kept.
fn rust_count(_: &Call) -> Result<i64> {
    static CALLS: AtomicI64 = AtomicI64::new(0);
    Ok(CALLS.fetch_add(1, Ordering::Relaxed) + 1)
}

fn rust_panic(call: &Call, key: Key) -> Result<()> {
    call.set(key, "unfinished")?;
    panic!("no luck with {key}")
}

fn rust_grow(call: &Call, key: Key, megabytes: usize) -> Result<usize> {
    static HOARD: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
    call.set(key, "grown")?;
    let mut hoard = HOARD.lock()?;
    (0..megabytes).for_each(|_| hoard.push(vec![1; 1 << 20]));
    Ok(hoard.len())
}

fn rust_recurse(_: &Call, depth: u64) -> Result<u64> {
    fn recurse(depth: u64) -> u64 {
        if depth == 0 {
            0
        } else {
            1 + black_box(recurse(depth - 1))
        }
    }
    Ok(recurse(depth))
}

/// Logs, and returns the time, some randomness and the call's time.
fn rust_world(call: &Call) -> Result<(Duration, String, Duration)> {
    call.log(
        Level::Warn,
        format_args!("ln(1) is {}", black_box(1f64).ln()),
    );
    Ok((
        call.now().duration_since(UNIX_EPOCH)?,
        call.random().to_string(),
        call.time(),
    ))
}

fn rust_system_time(_: &Call) -> Result<Duration> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?)
}

/// The runtime's tests run these, natively and against the compiled module.
#[cfg(test)]
mod tests {
    use tenon::testing::Server;

    use super::*;

    fn error_of(server: &Server, function: &str, keys: &[&str], args: &[&str]) -> String {
        server
            .fcall::<()>(function, keys, args)
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn flags_and_rollback_hold() -> Result<()> {
        let server = Server::start(&LIBRARY);
        server.fcall::<()>("rust_do", (), ("SET", "kept", 1))?;
        error_of(&server, "rust_fail", &[], &["SET", "undone", "1"]);
        error_of(&server, "rust_fail_loosely", &[], &["SET", "loose", "1"]);
        error_of(&server, "rust_read", &[], &["SET", "refused", "1"]);
        assert!(
            error_of(&server, "rust_panic", &["panicked"], &[]).contains("no luck with panicked")
        );
        let nested = ("FCALL", "rust_fail", 0, "SET", "nested", 1);
        assert_eq!(
            server.fcall::<String>("rust_try", "tries", nested)?,
            "FAILED"
        );

        let keys = [
            "kept", "undone", "loose", "refused", "panicked", "tries", "nested",
        ];
        let left: [Option<i64>; 7] = server.command("MGET", keys)?;
        assert_eq!(left, [Some(1), None, Some(1), None, None, Some(2), None]);
        Ok(())
    }

    #[test]
    fn values_arrive_whole() -> Result<()> {
        let server = Server::start(&LIBRARY);
        let large = b"\0\xff\r\n".repeat(1 << 20);
        assert!(server.fcall::<Vec<u8>>("rust_echo", (), &large)? == large);

        let (numbers, texts, ..): (Value, Vec<Value>, (), (), ()) =
            server.fcall("rust_shapes", (), ())?;
        assert!(matches!(&numbers, Value::Array(all) if all[1] == Value::Bool(true)));
        assert_eq!(texts[3], Value::BigNumber(u64::MAX.to_string()));
        Ok(())
    }
}
