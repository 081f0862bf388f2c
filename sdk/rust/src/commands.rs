//! Shorthands for the common commands.

use std::time::{Duration, SystemTime};

use crate::{Call, FromReply, Result, ToArgs};

/// Defines methods that each run one command. A result of type `T` is whatever the caller reads the
/// reply as.
macro_rules! commands {
    ($(
        $(#[$doc:meta])*
        fn $method:ident $(<$read:ident>)? ($($parameter:ident: $type:ty),*) -> $result:ty
            = $name:literal $args:expr;
    )*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $method $(<$read: FromReply>)? (&self, $($parameter: $type),*) -> Result<$result> {
            self.command($name, $args)
        }
    )*};
}

/// # Keys and the server
impl Call {
    commands! {
        /// Deletes keys, and returns how many existed.
        fn del(keys: impl ToArgs) -> i64 = "DEL" keys;
        /// Whether a key exists.
        fn exists(key: impl ToArgs) -> bool = "EXISTS" key;
        /// The type of a key's value, or `none`.
        fn key_type(key: impl ToArgs) -> String = "TYPE" key;
        /// Moves a value to another key, replacing what was there.
        fn rename(from: impl ToArgs, to: impl ToArgs) -> () = "RENAME" (from, to);
        /// Deletes a key after `ttl`, and returns whether it exists.
        fn expire(key: impl ToArgs, ttl: Duration) -> bool = "PEXPIRE" (key, ttl);
        /// Deletes a key at a time, and returns whether it exists.
        fn expire_at(key: impl ToArgs, at: SystemTime) -> bool
            = "PEXPIREAT" (key, at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default());
        /// Removes a key's expiry, and returns whether it had one.
        fn persist(key: impl ToArgs) -> bool = "PERSIST" key;
        /// Sends a message once the call's writes are kept, and returns how many subscribers the
        /// channel has.
        fn publish(channel: impl ToArgs, message: impl ToArgs) -> i64 = "PUBLISH" (channel, message);
    }

    /// The time that a key has left, if it exists and expires.
    pub fn ttl(&self, key: impl ToArgs) -> Result<Option<Duration>> {
        let left: i64 = self.command("PTTL", key)?;
        Ok(u64::try_from(left).ok().map(Duration::from_millis))
    }
}

/// # Strings
impl Call {
    commands! {
        /// A string, if the key exists.
        fn get<T>(key: impl ToArgs) -> Option<T> = "GET" key;
        /// Deletes a string and returns it.
        fn get_del<T>(key: impl ToArgs) -> Option<T> = "GETDEL" key;
        /// A string or null for each key, read as a `Vec`, array or tuple of `Option`s.
        fn mget<T>(keys: impl ToArgs) -> T = "MGET" keys;
        /// Stores a string, with no expiry.
        fn set(key: impl ToArgs, value: impl ToArgs) -> () = "SET" (key, value);
        /// Stores a string that expires after `ttl`.
        fn set_ex(key: impl ToArgs, value: impl ToArgs, ttl: Duration) -> ()
            = "SET" (key, value, "PX", ttl);
        /// Stores a string unless the key exists, and returns whether it did.
        fn set_nx(key: impl ToArgs, value: impl ToArgs, ttl: Option<Duration>) -> bool
            = "SET" (key, value, "NX", ttl.map(|ttl| ("PX", ttl)));
        /// Adds to the end of a string, and returns its new length.
        fn append(key: impl ToArgs, value: impl ToArgs) -> i64 = "APPEND" (key, value);
        /// Adds 1 to a counter, and returns its new value.
        fn incr(key: impl ToArgs) -> i64 = "INCR" key;
        /// Adds `by`, which can be negative, to a counter, and returns its new value.
        fn incr_by(key: impl ToArgs, by: i64) -> i64 = "INCRBY" (key, by);
        /// Adds `by` to a number, and returns its new value.
        fn incr_by_float(key: impl ToArgs, by: f64) -> f64 = "INCRBYFLOAT" (key, by);
    }
}

/// # Hashes
impl Call {
    commands! {
        /// A field of a hash.
        fn hget<T>(key: impl ToArgs, field: impl ToArgs) -> Option<T> = "HGET" (key, field);
        /// A value or null for each field, read as a `Vec`, array or tuple of `Option`s.
        fn hmget<T>(key: impl ToArgs, fields: impl ToArgs) -> T = "HMGET" (key, fields);
        /// A whole hash, read as a map.
        fn hget_all<T>(key: impl ToArgs) -> T = "HGETALL" key;
        /// Stores fields and values, given in turn, and returns how many are new.
        fn hset(key: impl ToArgs, pairs: impl ToArgs) -> i64 = "HSET" (key, pairs);
        /// Deletes fields, and returns how many existed.
        fn hdel(key: impl ToArgs, fields: impl ToArgs) -> i64 = "HDEL" (key, fields);
        /// Whether a hash has a field.
        fn hexists(key: impl ToArgs, field: impl ToArgs) -> bool = "HEXISTS" (key, field);
        /// Adds `by` to a field, and returns its new value.
        fn hincr_by(key: impl ToArgs, field: impl ToArgs, by: i64) -> i64
            = "HINCRBY" (key, field, by);
        /// How many fields a hash has.
        fn hlen(key: impl ToArgs) -> i64 = "HLEN" key;
    }
}

/// # Lists
impl Call {
    commands! {
        /// Adds values to the head of a list, and returns its new length.
        fn lpush(key: impl ToArgs, values: impl ToArgs) -> i64 = "LPUSH" (key, values);
        /// Adds values to the tail of a list, and returns its new length.
        fn rpush(key: impl ToArgs, values: impl ToArgs) -> i64 = "RPUSH" (key, values);
        /// Removes the head of a list and returns it.
        fn lpop<T>(key: impl ToArgs) -> Option<T> = "LPOP" key;
        /// Removes the tail of a list and returns it.
        fn rpop<T>(key: impl ToArgs) -> Option<T> = "RPOP" key;
        /// The length of a list.
        fn llen(key: impl ToArgs) -> i64 = "LLEN" key;
        /// The elements from `start` to `stop`, both included. A negative index counts from the tail.
        fn lrange<T>(key: impl ToArgs, start: i64, stop: i64) -> Vec<T> = "LRANGE" (key, start, stop);
        /// Keeps only what [`lrange`](Self::lrange) would return.
        fn ltrim(key: impl ToArgs, start: i64, stop: i64) -> () = "LTRIM" (key, start, stop);
        /// Removes up to `count` elements equal to `value`, and returns how many. A negative count
        /// starts at the tail, and 0 removes all.
        fn lrem(key: impl ToArgs, count: i64, value: impl ToArgs) -> i64 = "LREM" (key, count, value);
    }
}

/// # Sets
impl Call {
    commands! {
        /// Adds members to a set, and returns how many are new.
        fn sadd(key: impl ToArgs, members: impl ToArgs) -> i64 = "SADD" (key, members);
        /// Removes members from a set, and returns how many it had.
        fn srem(key: impl ToArgs, members: impl ToArgs) -> i64 = "SREM" (key, members);
        /// Whether a set has a member.
        fn sismember(key: impl ToArgs, member: impl ToArgs) -> bool = "SISMEMBER" (key, member);
        /// The members of a set.
        fn smembers<T>(key: impl ToArgs) -> Vec<T> = "SMEMBERS" key;
        /// How many members a set has.
        fn scard(key: impl ToArgs) -> i64 = "SCARD" key;
    }
}

/// # Sorted sets
impl Call {
    commands! {
        /// Sets a member's score, and returns whether it is new.
        fn zadd(key: impl ToArgs, score: f64, member: impl ToArgs) -> bool
            = "ZADD" (key, score, member);
        /// Adds to a member's score, and returns the new one.
        fn zincr_by(key: impl ToArgs, by: f64, member: impl ToArgs) -> f64
            = "ZINCRBY" (key, by, member);
        /// Removes members, and returns how many the sorted set had.
        fn zrem(key: impl ToArgs, members: impl ToArgs) -> i64 = "ZREM" (key, members);
        /// The score of a member.
        fn zscore(key: impl ToArgs, member: impl ToArgs) -> Option<f64> = "ZSCORE" (key, member);
        /// A member's position from the lowest score.
        fn zrank(key: impl ToArgs, member: impl ToArgs) -> Option<i64> = "ZRANK" (key, member);
        /// How many members a sorted set has.
        fn zcard(key: impl ToArgs) -> i64 = "ZCARD" key;
        /// The members and scores from rank `start` to `stop`, both included, lowest score first. A
        /// negative rank counts from the end.
        fn zrange<T>(key: impl ToArgs, start: i64, stop: i64) -> Vec<(T, f64)>
            = "ZRANGE" (key, start, stop, "WITHSCORES");
        /// [`zrange`](Self::zrange) with the highest score first.
        fn zrevrange<T>(key: impl ToArgs, start: i64, stop: i64) -> Vec<(T, f64)>
            = "ZRANGE" (key, start, stop, "REV", "WITHSCORES");
        /// The members with scores from `low` to `high`, both included.
        fn zrange_by_score<T>(key: impl ToArgs, low: f64, high: f64) -> Vec<(T, f64)>
            = "ZRANGE" (key, low, high, "BYSCORE", "WITHSCORES");
        /// Removes what [`zrange_by_score`](Self::zrange_by_score) would return, and returns how many.
        fn zrem_range_by_score(key: impl ToArgs, low: f64, high: f64) -> i64
            = "ZREMRANGEBYSCORE" (key, low, high);
        /// Removes and returns up to `count` members with the lowest scores.
        fn zpop_min<T>(key: impl ToArgs, count: i64) -> Vec<(T, f64)> = "ZPOPMIN" (key, count);
    }
}

/// # Streams
impl Call {
    commands! {
        /// Appends an entry of fields and values, given in turn, and returns its ID.
        fn xadd(key: impl ToArgs, pairs: impl ToArgs) -> String = "XADD" (key, "*", pairs);
        /// The IDs and fields of the entries from `start` to `end`, both included. `-` and `+` are
        /// the stream's two ends.
        fn xrange<T>(key: impl ToArgs, start: &str, end: &str) -> Vec<(String, T)>
            = "XRANGE" (key, start, end);
        /// Deletes entries, and returns how many existed.
        fn xdel(key: impl ToArgs, ids: impl ToArgs) -> i64 = "XDEL" (key, ids);
        /// How many entries a stream has.
        fn xlen(key: impl ToArgs) -> i64 = "XLEN" key;
    }
}
