package store

import (
	"math"
	"math/rand/v2"
	"time"
)

// Usage says how the use of keys is tracked for eviction.
//
// By default entry.access is the time of the last use, in ticks. With Frequency
// it is the minute of the last use, above an 8-bit logarithmic count of uses
// that decays with time, as in Redis.
type Usage struct {
	Frequency    bool
	LogFactor    int
	DecayMinutes int
}

const (
	tickMillis   = 16 // 32 bits of ticks span two years
	minuteMask   = 1<<24 - 1
	initialCount = 5 // a new key must outlive its first eviction
)

func (s *Store) tick() uint32 { return uint32(s.Now / tickMillis) }

func (s *Store) minute() uint32 { return uint32(s.Now/60_000) & minuteMask }

func (s *Store) firstAccess() uint32 {
	if s.Usage.Frequency {
		return s.minute()<<8 | initialCount
	}
	return s.tick()
}

// Use is what is known of how a key was used elsewhere. Either may be Unknown.
type Use struct {
	IdleSeconds int64
	Frequency   int64
}

// UnknownUse makes a key count as new.
var UnknownUse = Use{IdleSeconds: Unknown, Frequency: Unknown}

func (s *Store) accessOf(use Use) uint32 {
	switch {
	case s.Usage.Frequency && use.Frequency != Unknown:
		return s.minute()<<8 | uint32(uint8(use.Frequency))
	case !s.Usage.Frequency && use.IdleSeconds > 0:
		const perSecond = int64(time.Second / time.Millisecond)
		const longest = math.MaxInt32 / 2 * tickMillis / perSecond // it must not wrap as it ages
		return s.tick() - uint32((min(use.IdleSeconds, longest)*perSecond+tickMillis-1)/tickMillis)
	default:
		return s.firstAccess()
	}
}

func (s *Store) touch(e *entry) {
	if !s.Usage.Frequency {
		e.access = s.tick()
		return
	}
	count := s.frequency(e)
	if count < math.MaxUint8 && rand.IntN(max(0, count-initialCount)*s.Usage.LogFactor+1) == 0 {
		count++
	}
	e.access = s.minute()<<8 | uint32(count)
}

func (s *Store) frequency(e *entry) int {
	count := int(e.access & math.MaxUint8)
	if s.Usage.DecayMinutes > 0 {
		count -= int((s.minute()-e.access>>8)&minuteMask) / s.Usage.DecayMinutes
	}
	return max(0, count)
}

func (s *Store) idle(e *entry) time.Duration {
	ticks := int32(s.tick() - e.access) // negative if the clock was set back
	return time.Duration(max(0, ticks)) * tickMillis * time.Millisecond
}

// Idle returns the time since an existing key was last used.
func (r *Ref) Idle() time.Duration { return r.db.store.idle(r.load()) }

// Frequency returns the logarithmic count of an existing key's uses.
func (r *Ref) Frequency() int { return r.db.store.frequency(r.load()) }

// Touch counts a use of the key, even for a client that set NO-TOUCH.
func (r *Ref) Touch() {
	if e := r.load(); e != nil {
		r.db.store.touch(e)
	}
}
