package engine

import "time"

// The engine's own work is done in short steps, so that no command waits long.
// While there is a backlog the steps take up to a quarter of the time.
const (
	cronPeriod  = 100 * time.Millisecond
	stepBudget  = time.Millisecond
	backlogRest = 3 * stepBudget
)

// cron is the state of the engine's periodic work.
type cron struct {
	engine   *Engine
	deferred bool          // tidy is waiting for the long call to end
	behind   bool          // tidy last ran out of time
	nextDB   int           // where active expiry goes on
	surveyed time.Duration // when survey last ran
	commands int64         // Stats.Commands at that time
}

func (e *Engine) runCron() {
	c := cron{engine: e}
	timer := time.NewTimer(cronPeriod)
	defer timer.Stop()
	for {
		select {
		case <-e.Done():
			return
		case <-timer.C:
		}
		if c.step() {
			timer.Reset(backlogRest)
		} else {
			timer.Reset(cronPeriod)
		}
	}
}

// step does one round of work, and reports whether more is waiting.
func (c *cron) step() (backlog bool) {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.exitOnPanic()
	e.clock.synchronize()
	if e.clock.now-c.surveyed >= cronPeriod {
		c.survey()
	}
	if e.suspended == nil {
		backlog = c.tidy()
		e.run()
	} else if !c.deferred { // there may be no gap between one long call and the next
		c.deferred = true
		e.Between(func() {
			c.deferred = false
			c.tidy()
		})
	}
	return backlog || c.deferred && c.behind
}

// tidy expires and evicts keys, between top-level commands, and reports whether it
// ran out of time.
func (c *cron) tidy() bool {
	e := c.engine
	if e.stopping || e.loading || e.frozen() {
		return false
	}
	e.begin(nil)
	c.behind = c.expire()
	if e.overLimit() {
		e.evict(stepBudget)
		c.behind = c.behind || e.overLimit() && !e.memory.full
	}
	e.commit(nil)
	e.serveBlocked()
	return c.behind
}

// expire removes expired keys, and reports whether it ran out of time. It leaves
// a database once few of the keys that it looks at have expired.
func (c *cron) expire() bool {
	const batch, worthwhile = 256, 256 / 16
	e := c.engine
	deadline := e.clock.now + stepBudget
	for range e.Store.Databases() {
		db := e.Store.DB(c.nextDB)
		c.nextDB = (c.nextDB + 1) % e.Store.Databases()
		for db.ExpireSome(batch) >= worthwhile {
			if e.clock.tick(); e.clock.now >= deadline {
				return true
			}
		}
	}
	return false
}

// survey updates the rates, and looks after the clients that are behind with their
// output, or idle for too long.
func (c *cron) survey() {
	e := c.engine
	rate := float64(max(0, e.Stats.Commands-c.commands)) / (e.clock.now - c.surveyed).Seconds()
	e.Stats.OpsPerSecond = (3*e.Stats.OpsPerSecond + int64(rate)) / 4 // a moving average
	c.surveyed, c.commands = e.clock.now, e.Stats.Commands
	e.PeakMemory()
	if !e.backlogged && e.Config.IdleTimeout == 0 {
		return
	}
	e.backlogged = false
	for _, s := range e.sessions {
		if limit := e.Config.IdleTimeout; limit > 0 && e.clock.now-s.active > limit && !s.waiting() {
			s.Drop()
		} else if s.unsent > 0 {
			e.backlogged = true
			s.Wake()
		}
	}
}

// waiting reports whether the session is silent because it waits for the server.
func (s *Session) waiting() bool {
	return !s.idle() || s.subscribed || s.monitoring || s.Fed() || s.Replayed() || len(s.out.Bytes) > 0
}
