package engine

import "time"

// PauseMode is what CLIENT PAUSE holds back.
type PauseMode uint8

// The modes, from the weakest.
const (
	PauseOff PauseMode = iota
	PauseWrites
	PauseAll
)

type pause struct {
	mode    PauseMode
	until   time.Duration // by the engine's clock
	timer   *time.Timer
	waiting []*Session
}

// Pause holds back commands for d. Meanwhile no key is expired or evicted. It
// never weakens or shortens a pause that is in force.
func (e *Engine) Pause(mode PauseMode, d time.Duration) {
	p := &e.pause
	const longest = 100 * 365 * 24 * time.Hour // the clock must not overflow
	p.mode, p.until = max(p.mode, mode), max(p.until, e.clock.now+min(d, longest))
	if p.timer != nil {
		p.timer.Stop()
	}
	p.timer = time.AfterFunc(p.until-e.clock.now, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.clock.tick(); e.clock.now >= p.until {
			e.Unpause()
			e.Between(e.serveBlocked)
			e.run()
		}
	})
}

// Paused reports whether a pause is in force.
func (e *Engine) Paused() bool { return e.pause.mode != PauseOff }

// Unpause ends the pause, if there is one.
func (e *Engine) Unpause() {
	if e.pause.timer != nil {
		e.pause.timer.Stop()
	}
	for _, s := range e.pause.waiting {
		s.paused = false
		e.enqueue(s)
	}
	e.pause = pause{}
}

// holdForPause parks the session if the pause covers its command, and reports whether it did.
func (e *Engine) holdForPause(c *Call) bool {
	s := c.Session
	if c.Replayed() || e.suspended != nil || e.pause.mode == PauseWrites && !c.flags().Has(Write|MayReplicate) {
		return false
	}
	s.paused = true
	e.pause.waiting = append(e.pause.waiting, s)
	return true
}
