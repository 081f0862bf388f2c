package bench

import (
	"context"
	"crypto/tls"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
)

const tenon = "Tenon"

// setup is the options that both tables take.
type setup struct {
	tenon, redis, valkey string
	tenonFlags           string
	source               string
	profile              string
	appendOnly           string
	pin, tls             bool
	port                 int
	connections          int
	pattern              string
	list                 bool
}

// lab starts servers, and gives each the same treatment.
type lab struct {
	setup
	builder                        builder
	programs                       []server.Program // Tenon is the first
	serverProcessor, loadProcessor int
	clientTLS                      *tls.Config
	running                        []*subject
}

// subject is a running server, and the connections to it.
type subject struct {
	*server.Server
	busy, idle load.Pool
	replica    *subject // or nil
}

// withLab runs f, and then removes all that was started and written.
func withLab(ctx context.Context, s setup, f func(*lab) error) error {
	dir, err := os.MkdirTemp("", "tenon-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l := &lab{setup: s, builder: builder{s.source, dir}, serverProcessor: server.AnyProcessor, loadProcessor: server.AnyProcessor}
	defer l.clear()
	processors, err := server.Processors()
	if err != nil {
		return err
	}
	if l.pin {
		l.serverProcessor, l.loadProcessor = processors[len(processors)-1], processors[0]
	}
	if err := l.findPrograms(ctx); err != nil {
		return err
	}
	return f(l)
}

func (l *lab) findPrograms(ctx context.Context) (err error) {
	if l.tenon == "" {
		if l.tenon, err = l.builder.tenon(ctx); err != nil {
			return err
		}
	}
	common := []string{"--appendonly", l.appendOnly}
	if l.tls {
		path := filepath.Join(l.builder.dir, "certificate.pem")
		if l.clientTLS, err = server.WriteCertificate(path); err != nil {
			return err
		}
		common = append(common, "--tls-cert-file", path, "--tls-key-file", path, "--tls-auth-clients", "no")
	}
	add := func(name, program string, before []string, after ...string) {
		if program != "" {
			l.programs = append(l.programs, server.Program{Name: name, Command: slices.Concat([]string{program}, before, common, after)})
		}
	}
	add(tenon, l.tenon, []string{"serve"}, strings.Fields(l.tenonFlags)...)
	// By default the peers wait five seconds for more replicas, before a full sync.
	add("Redis", l.redis, nil, "--repl-diskless-sync-delay", "0")
	add("Valkey", l.valkey, nil, "--repl-diskless-sync-delay", "0")
	return nil
}

func (l *lab) program(name string) server.Program {
	return l.programs[slices.IndexFunc(l.programs, func(p server.Program) bool { return p.Name == name })]
}

// start runs an empty server, with further settings.
func (l *lab) start(ctx context.Context, p server.Program, processor int, settings ...string) (_ *subject, err error) {
	if p.Dir, err = os.MkdirTemp(l.builder.dir, p.Name); err != nil {
		return nil, err
	}
	if p.Port, err = l.freePort(); err != nil {
		return nil, err
	}
	target := load.Target{Port: p.Port, TLS: l.clientTLS}
	if l.tls {
		if target.Port, err = l.freePort(); err != nil {
			return nil, err
		}
		settings = append(settings, "--tls-port", strconv.Itoa(target.Port))
	}
	p.Command, p.Processor = slices.Concat(p.Command, settings), processor
	started, err := p.Start(ctx)
	if err != nil {
		return nil, err
	}
	s := &subject{Server: started, busy: load.Pool{Target: target}, idle: load.Pool{Target: target}}
	l.running = append(l.running, s)
	return s, nil
}

// startMeasured runs a server whose figures are wanted, with room for idle connections.
func (l *lab) startMeasured(ctx context.Context, p server.Program, processor, idle int) (*subject, error) {
	var settings []string
	if p.Name == tenon && l.profile != "" {
		settings = append(settings, "--cpuprofile", l.profile)
	}
	if idle > 0 {
		const spare = 100 // for setting up, and a replica
		settings = append(settings, "--maxclients", strconv.Itoa(idle+l.connections+spare))
	}
	return l.start(ctx, p, processor, settings...)
}

func (l *lab) freePort() (int, error) {
	port, err := server.FreePort(l.port)
	if l.port != 0 {
		l.port++
	}
	return port, err
}

// clear stops every server, and removes its files.
func (l *lab) clear() {
	for _, s := range slices.Backward(l.running) {
		s.Stop() // first, so that closed connections do not hold on to the load's ports
		s.busy.Close()
		s.idle.Close()
		_ = os.RemoveAll(s.Dir)
	}
	l.running = nil
}

// run sends a job. Any replica then catches up, so that it is quiet in others' turns.
func (s *subject) run(ctx context.Context, job load.Job, result *load.Result) error {
	err := s.busy.Run(ctx, job, result)
	if err == nil && s.replica != nil {
		err = s.replica.CatchUp(ctx, s.Server)
	}
	return err
}

// fill sends a cycle for each element in order.
func (s *subject) fill(ctx context.Context, cycle []load.Call, elements int) error {
	const maxCalls, maxBytes = 1000, 1 << 20 // of a batch
	pipeline := max(1, min(maxCalls, maxBytes/len(cycle[0].Command)))
	return s.run(ctx, load.Job{Cycle: cycle, Cycles: elements, Connections: 1, Pipeline: pipeline, InOrder: true}, new(load.Result))
}

// openIdle opens connections that make one call each, and then stay silent.
func (s *subject) openIdle(ctx context.Context, connections int) error {
	ping := []load.Call{{Command: "PING", Want: "+PONG"}}
	return s.idle.Run(ctx, load.Job{Cycle: ping, Cycles: connections, Connections: connections, Pipeline: 1}, new(load.Result))
}
