package engine

import "time"

// clock is the engine's time. Readings are dear, so they are taken from the monotonic
// clock alone, and at most once a command: the end of one is the start of the next.
type clock struct {
	start  time.Time
	now    time.Duration // since start, at the last reading
	offset int64         // Unix nanoseconds, less now
	stale  bool          // a command has run since the last reading
}

func newClock() clock {
	c := clock{start: time.Now()}
	c.synchronize()
	return c
}

// tick takes a reading.
func (c *clock) tick() { c.now, c.stale = time.Since(c.start), false }

// synchronize takes a reading, and follows any change to the wall clock.
func (c *clock) synchronize() {
	wall := time.Now()
	c.now = wall.Sub(c.start)
	c.offset = wall.UnixNano() - int64(c.now)
}

// unixNano returns the wall time of the last reading.
func (c *clock) unixNano() int64 { return c.offset + int64(c.now) }
