package tenon

import (
	"errors"
	"time"
)

// The helpers in this file and in collections.go are each one command, under its
// Redis name, over Call.Do. Values are anything that Do takes as an argument.

func asInt(v Value, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return v.Int()
}

func asFloat(v Value, err error) (float64, error) {
	if err != nil {
		return 0, err
	}
	return v.Float()
}

func asBool(v Value, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	return v.Bool()
}

func asArray(v Value, err error) ([]Value, error)    { return v.Array(), err }
func asStrings(v Value, err error) ([]string, error) { return v.Strings(), err }
func asError(_ Value, err error) error               { return err }

// Time returns the server's time as the TIME command gives it: it stands still during a
// call, and keys expire by it. It is quicker than time.Now, which goes on.
func (c *Call) Time() time.Time { return c.time() }

// Publish sends a message once the call's writes are kept, and returns how many
// subscribers the channel has.
func (c *Call) Publish(channel string, message any) (int64, error) {
	return asInt(c.Do("PUBLISH", channel, message))
}

// Del deletes keys, and returns how many existed.
func (c *Call) Del(keys ...Key) (int64, error) { return asInt(c.Do("DEL", keys)) }

// Exists reports whether a key exists.
func (c *Call) Exists(key Key) (bool, error) { return asBool(c.Do("EXISTS", key)) }

// Type returns the type of a key's value, or "none".
func (c *Call) Type(key Key) (string, error) {
	v, err := c.Do("TYPE", key)
	return v.String(), err
}

// Rename moves a value to another key, replacing what was there.
func (c *Call) Rename(from, to Key) error { return asError(c.Do("RENAME", from, to)) }

// Expire deletes a key after ttl, and reports whether it exists.
func (c *Call) Expire(key Key, ttl time.Duration) (bool, error) {
	return asBool(c.Do("PEXPIRE", key, milliseconds(ttl)))
}

// ExpireAt deletes a key at a time, and reports whether it exists.
func (c *Call) ExpireAt(key Key, at time.Time) (bool, error) {
	return asBool(c.Do("PEXPIREAT", key, at.UnixMilli()))
}

// Persist removes a key's expiry, and reports whether it had one.
func (c *Call) Persist(key Key) (bool, error) { return asBool(c.Do("PERSIST", key)) }

// TTL returns the time that a key has left, if it exists and expires.
func (c *Call) TTL(key Key) (ttl time.Duration, expires bool, err error) {
	left, err := asInt(c.Do("PTTL", key))
	return time.Duration(max(left, 0)) * time.Millisecond, err == nil && left >= 0, err
}

// Get returns a string, or nil.
func (c *Call) Get(key Key) (Value, error) { return c.Do("GET", key) }

// GetDel deletes a string and returns it, or nil.
func (c *Call) GetDel(key Key) (Value, error) { return c.Do("GETDEL", key) }

// MGet returns a string or nil for each key.
func (c *Call) MGet(keys ...Key) ([]Value, error) { return asArray(c.Do("MGET", keys)) }

// Set stores a string, with no expiry.
func (c *Call) Set(key Key, value any) error { return asError(c.Do("SET", key, value)) }

// SetEx stores a string that expires after ttl.
func (c *Call) SetEx(key Key, value any, ttl time.Duration) error {
	return asError(c.Do("SET", key, value, "PX", milliseconds(ttl)))
}

// SetNX stores a string unless the key exists, and reports whether it did. With a
// ttl of 0 the key does not expire.
func (c *Call) SetNX(key Key, value any, ttl time.Duration) (bool, error) {
	if ttl == 0 {
		return asBool(c.Do("SET", key, value, "NX"))
	}
	return asBool(c.Do("SET", key, value, "NX", "PX", milliseconds(ttl)))
}

// Append adds to the end of a string, and returns its new length.
func (c *Call) Append(key Key, value any) (int64, error) { return asInt(c.Do("APPEND", key, value)) }

// Incr adds 1 to a counter, and returns its new value.
func (c *Call) Incr(key Key) (int64, error) { return asInt(c.Do("INCR", key)) }

// IncrBy adds n, which can be negative, to a counter, and returns its new value.
func (c *Call) IncrBy(key Key, n int64) (int64, error) { return asInt(c.Do("INCRBY", key, n)) }

// IncrByFloat adds f to a number, and returns its new value.
func (c *Call) IncrByFloat(key Key, f float64) (float64, error) {
	return asFloat(c.Do("INCRBYFLOAT", key, f))
}

// HGet returns a field of a hash, or nil.
func (c *Call) HGet(key Key, field string) (Value, error) { return c.Do("HGET", key, field) }

// HMGet returns a value or nil for each field.
func (c *Call) HMGet(key Key, fields ...string) ([]Value, error) {
	return asArray(c.Do("HMGET", key, fields))
}

// HGetAll returns a whole hash.
func (c *Call) HGetAll(key Key) (map[string]Value, error) {
	v, err := c.Do("HGETALL", key)
	return fieldsOf(v), err
}

func fieldsOf(v Value) map[string]Value {
	fields := make(map[string]Value, v.Len()/2)
	for field, value := range v.Pairs() {
		fields[field.String()] = value
	}
	return fields
}

// HSet stores fields and values, given in turn, and returns how many are new.
func (c *Call) HSet(key Key, fieldsAndValues ...any) (int64, error) {
	return asInt(c.Do("HSET", key, fieldsAndValues))
}

// HDel deletes fields, and returns how many existed.
func (c *Call) HDel(key Key, fields ...string) (int64, error) {
	return asInt(c.Do("HDEL", key, fields))
}

// HExists reports whether a hash has a field.
func (c *Call) HExists(key Key, field string) (bool, error) {
	return asBool(c.Do("HEXISTS", key, field))
}

// HIncrBy adds n to a field, and returns its new value.
func (c *Call) HIncrBy(key Key, field string, n int64) (int64, error) {
	return asInt(c.Do("HINCRBY", key, field, n))
}

// HLen returns how many fields a hash has.
func (c *Call) HLen(key Key) (int64, error) { return asInt(c.Do("HLEN", key)) }

// found turns ErrNil into false.
func found[T any](value T, err error) (T, bool, error) {
	if errors.Is(err, ErrNil) {
		return value, false, nil
	}
	return value, err == nil, err
}
