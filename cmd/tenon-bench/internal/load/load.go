// Package load sends commands to a server as fast as it answers, and checks every
// reply. It runs on the caller's thread and parses as little as it can, so that
// one processor is enough to keep a server busy.
package load

import (
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"math/rand/v2"
	"slices"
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
	// Cycles are started for Duration, or until there have been Cycles of them.
	// Exactly one of the two is set.
	Duration time.Duration
	Cycles   int
	// InOrder makes <random> and <element> count up from zero.
	InOrder bool
	// Seed decides what is drawn.
	Seed uint64
	// Digest, if not nil, is given the replies.
	Digest hash.Hash
}

// patience is how long a server may stay silent.
const patience = 30 * time.Second

// Run sends job to the server on a loopback port, and adds the outcome to result.
func Run(ctx context.Context, port int, job Job, result *Result) error {
	r := runner{Job: job, result: result, source: rand.New(rand.NewPCG(job.Seed, 0))}
	for _, call := range job.Cycle {
		r.templates = append(r.templates, compile(call))
	}
	letters := randomLetters(r.source)
	for range job.Connections {
		fd, err := dial(port)
		if err != nil {
			return fmt.Errorf("connecting: %w", err)
		}
		defer unix.Close(fd)
		r.conns = append(r.conns, conn{fd: fd, draw: draw{source: r.source, letters: letters}})
	}
	return r.run(ctx)
}

func dial(port int) (int, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	// A signal can interrupt the wait for a connection, which then goes on by itself.
	if err = unix.Connect(fd, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); errors.Is(err, unix.EINTR) {
		err = nil
	}
	if err = errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1), unix.SetNonblock(fd, true)); err != nil {
		_ = unix.Close(fd)
	}
	return fd, err
}

type runner struct {
	Job
	result    *Result
	templates []*template
	source    *rand.Rand
	conns     []conn
	began     time.Time
	started   int // cycles
}

type conn struct {
	fd             int
	draw           draw
	sent, received int // calls
	sentAt         time.Duration
	output, input  []byte
}

func (r *runner) run(ctx context.Context) error {
	r.began = time.Now()
	polls := make([]unix.PollFd, len(r.conns))
	for i := range polls {
		polls[i].Revents = unix.POLLOUT
	}
	for heard := r.began; ; {
		busy := false
		for i := range polls {
			c := &r.conns[i]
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

func (c *conn) interest() unix.PollFd {
	if len(c.output) > 0 {
		return unix.PollFd{Fd: int32(c.fd), Events: unix.POLLIN | unix.POLLOUT}
	}
	return unix.PollFd{Fd: int32(c.fd), Events: unix.POLLIN}
}

func mustWait(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

// serve reads what has come, and sends the next batch once the last is answered.
func (r *runner) serve(c *conn) error {
	if c.received < c.sent {
		if err := r.receive(c); err != nil {
			return err
		}
	}
	if c.received == c.sent {
		r.compose(c)
	}
	if len(c.output) == 0 {
		return nil
	}
	n, err := unix.Write(c.fd, c.output)
	if err != nil && !mustWait(err) {
		return err
	}
	c.output = slices.Delete(c.output, 0, max(n, 0))
	return nil
}

func (r *runner) compose(c *conn) {
	c.sentAt = time.Since(r.began)
	for range r.Pipeline {
		step := c.sent % len(r.templates)
		if step == 0 {
			if c.sentAt >= r.Duration && r.started >= r.Cycles {
				return
			}
			r.startCycle(&c.draw)
		}
		c.output = r.templates[step].appendRequest(c.output, &c.draw)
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

func (r *runner) receive(c *conn) error {
	const room = 16 << 10
	c.input = slices.Grow(c.input, max(room, len(c.input)))
	n, err := unix.Read(c.fd, c.input[len(c.input):cap(c.input)])
	switch {
	case mustWait(err):
		return nil
	case err != nil:
		return err
	case n == 0:
		return fmt.Errorf("the server closed the connection: %w", io.ErrUnexpectedEOF)
	}
	rest, before := c.input[:len(c.input)+n], c.received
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
	r.result.add(c.received-before, time.Since(r.began)-c.sentAt)
	return nil
}
