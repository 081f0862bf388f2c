package config

// Policy is what happens when memory is full.
type Policy struct {
	Order Order
	// VolatileOnly spares the keys that have no expiry.
	VolatileOnly bool
}

// Order says which keys are evicted first.
type Order uint8

// The orders of eviction.
const (
	NoEviction Order = iota
	LeastRecent
	LeastFrequent
	Random
	SoonestToExpire
)

var policies = []option[Policy]{
	{"volatile-lru", Policy{LeastRecent, true}},
	{"volatile-lfu", Policy{LeastFrequent, true}},
	{"volatile-random", Policy{Random, true}},
	{"volatile-ttl", Policy{SoonestToExpire, true}},
	{"allkeys-lru", Policy{LeastRecent, false}},
	{"allkeys-lfu", Policy{LeastFrequent, false}},
	{"allkeys-random", Policy{Random, false}},
	{"noeviction", Policy{NoEviction, false}},
}

func (p Policy) String() string { return choice[Policy]{&p, policies}.String() }
