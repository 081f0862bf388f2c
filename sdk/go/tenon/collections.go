package tenon

import "math"

// LPush adds values to the head of a list, and returns its new length.
func (c *Call) LPush(key Key, values ...any) (int64, error) { return asInt(c.Do("LPUSH", key, values)) }

// RPush adds values to the tail of a list, and returns its new length.
func (c *Call) RPush(key Key, values ...any) (int64, error) { return asInt(c.Do("RPUSH", key, values)) }

// LPop removes the head of a list and returns it, or nil.
func (c *Call) LPop(key Key) (Value, error) { return c.Do("LPOP", key) }

// RPop removes the tail of a list and returns it, or nil.
func (c *Call) RPop(key Key) (Value, error) { return c.Do("RPOP", key) }

// LLen returns the length of a list.
func (c *Call) LLen(key Key) (int64, error) { return asInt(c.Do("LLEN", key)) }

// LRange returns the elements from start to stop, both included. A negative index
// counts from the tail.
func (c *Call) LRange(key Key, start, stop int64) ([]string, error) {
	return asStrings(c.Do("LRANGE", key, start, stop))
}

// LTrim keeps only what LRange would return.
func (c *Call) LTrim(key Key, start, stop int64) error {
	return asError(c.Do("LTRIM", key, start, stop))
}

// LRem removes up to count elements equal to value, and returns how many. A
// negative count starts at the tail, and 0 removes all.
func (c *Call) LRem(key Key, count int64, value any) (int64, error) {
	return asInt(c.Do("LREM", key, count, value))
}

// SAdd adds members to a set, and returns how many are new.
func (c *Call) SAdd(key Key, members ...any) (int64, error) { return asInt(c.Do("SADD", key, members)) }

// SRem removes members from a set, and returns how many it had.
func (c *Call) SRem(key Key, members ...any) (int64, error) { return asInt(c.Do("SREM", key, members)) }

// SIsMember reports whether a set has a member.
func (c *Call) SIsMember(key Key, member any) (bool, error) {
	return asBool(c.Do("SISMEMBER", key, member))
}

// SMembers returns the members of a set.
func (c *Call) SMembers(key Key) ([]string, error) { return asStrings(c.Do("SMEMBERS", key)) }

// SCard returns how many members a set has.
func (c *Call) SCard(key Key) (int64, error) { return asInt(c.Do("SCARD", key)) }

// Scored is a member of a sorted set.
type Scored struct {
	Member string
	Score  float64
}

// asScored reads an array of pairs, each of a string and a double.
func asScored(v Value, err error) ([]Scored, error) {
	members, rest := scoredSlab.take(v.Len()), v.contents()
	for i := range members {
		pair := rest[headerSize:]
		end := stringEnd(pair)
		members[i], rest = Scored{pair[headerSize:end], math.Float64frombits(word(pair[end:]))}, pair[end+wordSize:]
	}
	return members, err
}

// ZAdd sets a member's score in a sorted set, and reports whether it is new.
func (c *Call) ZAdd(key Key, score float64, member any) (bool, error) {
	return asBool(c.Do("ZADD", key, score, member))
}

// ZIncrBy adds to a member's score, and returns the new one.
func (c *Call) ZIncrBy(key Key, by float64, member any) (float64, error) {
	return asFloat(c.Do("ZINCRBY", key, by, member))
}

// ZRem removes members from a sorted set, and returns how many it had.
func (c *Call) ZRem(key Key, members ...any) (int64, error) { return asInt(c.Do("ZREM", key, members)) }

// ZScore returns the score of a member, if the sorted set has it.
func (c *Call) ZScore(key Key, member any) (score float64, ok bool, err error) {
	return found(asFloat(c.Do("ZSCORE", key, member)))
}

// ZRank returns a member's position from the lowest score, if the sorted set has it.
func (c *Call) ZRank(key Key, member any) (rank int64, ok bool, err error) {
	return found(asInt(c.Do("ZRANK", key, member)))
}

// ZCard returns how many members a sorted set has.
func (c *Call) ZCard(key Key) (int64, error) { return asInt(c.Do("ZCARD", key)) }

// ZRange returns the members from rank start to stop, both included, lowest score
// first. A negative rank counts from the end.
func (c *Call) ZRange(key Key, start, stop int64) ([]Scored, error) {
	return asScored(c.Do("ZRANGE", key, start, stop, "WITHSCORES"))
}

// ZRevRange is ZRange with the highest score first.
func (c *Call) ZRevRange(key Key, start, stop int64) ([]Scored, error) {
	return asScored(c.Do("ZRANGE", key, start, stop, "REV", "WITHSCORES"))
}

// ZRangeByScore returns the members with scores from low to high, both included.
func (c *Call) ZRangeByScore(key Key, low, high float64) ([]Scored, error) {
	return asScored(c.Do("ZRANGE", key, low, high, "BYSCORE", "WITHSCORES"))
}

// ZRemRangeByScore removes what ZRangeByScore would return, and returns how many.
func (c *Call) ZRemRangeByScore(key Key, low, high float64) (int64, error) {
	return asInt(c.Do("ZREMRANGEBYSCORE", key, low, high))
}

// ZPopMin removes and returns up to count members with the lowest scores.
func (c *Call) ZPopMin(key Key, count int64) ([]Scored, error) {
	return asScored(c.Do("ZPOPMIN", key, count))
}

// Entry is an entry of a stream.
type Entry struct {
	ID     string
	Fields map[string]Value
}

// XAdd appends an entry of fields and values, given in turn, and returns its ID.
func (c *Call) XAdd(key Key, fieldsAndValues ...any) (string, error) {
	id, err := c.Do("XADD", key, "*", fieldsAndValues)
	return id.String(), err
}

// XRange returns the entries with IDs from start to end, both included. "-" and
// "+" are the stream's two ends.
func (c *Call) XRange(key Key, start, end string) ([]Entry, error) {
	v, err := c.Do("XRANGE", key, start, end)
	entries := make([]Entry, 0, v.Len())
	for entry := range v.All() {
		for id, fields := range entry.Pairs() {
			entries = append(entries, Entry{id.String(), fieldsOf(fields)})
		}
	}
	return entries, err
}

// XDel deletes entries, and returns how many existed.
func (c *Call) XDel(key Key, ids ...string) (int64, error) { return asInt(c.Do("XDEL", key, ids)) }

// XLen returns how many entries a stream has.
func (c *Call) XLen(key Key) (int64, error) { return asInt(c.Do("XLEN", key)) }
