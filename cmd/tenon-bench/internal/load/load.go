// Package load sends commands to a server as fast as it answers, and checks every
// reply. It runs on the caller's thread and parses as little as it can, so that
// one processor is enough to keep a server busy.
package load

import (
	"context"
	"fmt"
	"hash"
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"
)

// Job is the work to send.
type Job struct {
	// Cycle is what each connection repeats. A cycle that starts is always finished,
	// so one that adds an element and removes another keeps a collection's size.
	Cycle []Call
	// Size is the number of values that <element> takes.
	Size int
	// Each connection sends Pipeline calls, and then waits for all of their replies.
	Connections, Pipeline int
	// Cycles are started until Duration has passed, there have been Cycles of them,
	// and any While has stopped holding. One of the three is enough.
	Duration time.Duration
	Cycles   int
	While    func() bool
	// InOrder makes <random> and <element> count up from zero.
	InOrder bool
	// Seed decides what is drawn.
	Seed uint64
	// Digest, if not nil, is given the replies.
	Digest hash.Hash
}

// patience is how long a server may stay silent.
const patience = 30 * time.Second

// Run sends job on connections of its own, and adds the outcome to result.
func Run(ctx context.Context, target Target, job Job, result *Result) error {
	pool := Pool{Target: target}
	defer pool.Close()
	return pool.Run(ctx, job, result)
}

// Pool keeps connections open between jobs, so that only the first pays for them.
type Pool struct {
	Target Target
	conns  []*conn
}

// Run sends job, and adds the outcome to result. A failure closes the connections.
func (p *Pool) Run(ctx context.Context, job Job, result *Result) error {
	for len(p.conns) < job.Connections {
		l, err := dial(p.Target)
		if err != nil {
			p.Close()
			return fmt.Errorf("connecting: %w", err)
		}
		p.conns = append(p.conns, &conn{link: l})
	}
	r := runner{Job: job, result: result, source: rand.New(rand.NewPCG(job.Seed, 0)), conns: p.conns[:job.Connections]}
	for _, call := range job.Cycle {
		r.templates = append(r.templates, compile(call))
	}
	letters := randomLetters(r.source)
	for _, c := range r.conns {
		c.draw, c.sent, c.received = draw{source: r.source, letters: letters}, 0, 0
	}
	err := r.run(ctx)
	if err != nil {
		p.Close()
	}
	return err
}

// Close closes the connections. The next job opens others.
func (p *Pool) Close() {
	for _, c := range p.conns {
		_ = c.Close()
	}
	p.conns = nil
}

type runner struct {
	Job
	result    *Result
	templates []*template
	source    *rand.Rand
	conns     []*conn
	began     time.Time
	started   int // cycles
	requests  []byte
}

type conn struct {
	link
	draw           draw
	sent, received int // calls
	sentAt         time.Duration
	input          []byte
}

func (r *runner) run(ctx context.Context) error {
	r.began = time.Now()
	polls := make([]unix.PollFd, len(r.conns))
	for i := range polls {
		polls[i].Revents = unix.POLLOUT
	}
	for heard := r.began; ; {
		busy := false
		for i, c := range r.conns {
			if polls[i].Revents != 0 {
				if err := r.serve(c); err != nil {
					return err
				}
			}
			polls[i], busy = c.interest(), busy || c.received < c.sent
		}
		if !busy {
			r.result.Elapsed += time.Since(r.began)
			return nil
		}
		const wakeMillis = 100 // to notice ctx
		switch ready, err := unix.Poll(polls, wakeMillis); {
		case err != nil && !mustWait(err):
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case ready > 0:
			heard = time.Now()
		case time.Since(heard) > patience:
			return fmt.Errorf("no reply for %v", patience)
		}
	}
}

// serve reads what has come, and sends the next batch once the last is answered.
func (r *runner) serve(c *conn) error {
	if c.received < c.sent {
		if err := r.receive(c); err != nil {
			return err
		}
	}
	if c.received == c.sent {
		if r.compose(c); c.received < c.sent {
			return c.send(r.requests)
		}
	}
	return c.flush()
}

func (r *runner) compose(c *conn) {
	c.sentAt, r.requests = time.Since(r.began), r.requests[:0]
	for range r.Pipeline {
		step := c.sent % len(r.templates)
		if step == 0 {
			if c.sentAt >= r.Duration && r.started >= r.Cycles && (r.While == nil || !r.While()) {
				return
			}
			r.startCycle(&c.draw)
		}
		r.requests = r.templates[step].appendRequest(r.requests, &c.draw)
		c.sent++
	}
}

func (r *runner) startCycle(d *draw) {
	if r.InOrder {
		d.random, d.element = r.started, r.started
	} else {
		d.random, d.element = r.source.IntN(RandomValues), r.source.IntN(max(r.Size, 1))
	}
	r.started++
}

func (r *runner) receive(c *conn) (err error) {
	if c.input, err = c.receive(c.input); err != nil {
		return err
	}
	rest, before := c.input, c.received
	for ; c.received < c.sent; c.received++ {
		size, err := r.templates[c.received%len(r.templates)].checkReply(rest)
		if err != nil {
			return err
		}
		if size == 0 {
			break
		}
		if r.Digest != nil {
			r.Digest.Write(rest[:size])
		}
		rest = rest[size:]
	}
	c.input = append(c.input[:0], rest...)
	if c.received > before {
		r.result.add(c.received-before, time.Since(r.began)-c.sentAt)
	}
	return nil
}
