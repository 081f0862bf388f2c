// Package engine runs commands, one at a time, in the order of their arrival.
//
// A transport feeds bytes to a Session. The scheduler (schedule.go) takes each
// request through the gate (gate.go) to its handler (dispatch.go), which acts on
// the store and writes a reply. What others may see of a command is held back
// until it commits (effects.go), so a call that is stopped leaves no trace.
//
// One mutex guards everything. Handlers run under it, and use the Engine's
// fields freely; other callers may use only the methods that say so.
package engine

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"log/slog"
	"sync"
	"time"

	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/latency"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/slowlog"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/functions"
)

// RedisVersion is the version of Redis whose commands Tenon has. Clients choose
// their features by it.
const RedisVersion = "7.2.4"

// Options is what an Engine is built from.
type Options struct {
	Config     config.Config
	Commands   []Family
	Extensions []Extension
	Runtimes   []functions.Runtime
	Logger     *slog.Logger
	// LogLevel, if not nil, is kept equal to the loglevel setting.
	LogLevel *slog.LevelVar
	// Version is Tenon's own version.
	Version string
}

// Engine is the server, less its sockets.
type Engine struct {
	// Config is changed only through Reconfigure.
	Config     config.Config
	Commands   *Table
	Store      *store.Store
	Users      *acl.Users
	PubSub     pubsub.Hub[*Session]
	Libraries  functions.Libraries
	Scripts    *functions.Scripts
	Loader     *functions.Loader
	Runner     *functions.Runner
	CallLog    *functions.Log
	Slowlog    slowlog.Log
	Latency    latency.Monitor
	Stats      Stats
	Extensions []Extension
	Logger     *slog.Logger
	Version    string
	// Role is replication's to set. Whether it is a replica changes only between commands.
	Role Role
	// RunID is 40 hexadecimal digits that differ with every start.
	RunID string

	mu         sync.Mutex
	clock      clock
	logLevel   *slog.LevelVar
	sessions   map[int64]*Session
	lastID     int64
	backlogged bool // some session may have output that its transport has yet to send

	scheduler
	calls        callFrames
	scratch      [64]byte // see Call.Scratch
	host         host
	effects      effects
	stream       Stream
	durability   durability
	loading      bool
	otherChanges int64 // those that are not the store's
	watchers     keyLists[*watch]
	blocking     blocking
	tracking     tracking
	monitors     []*Session
	pause        pause
	memory       memory
	noteworthy   time.Duration // see timing.go

	ctx        context.Context // ends when the engine shuts down
	cancel     context.CancelFunc
	background sync.WaitGroup
}

// New starts an engine. The caller must Close it.
func New(options Options) *Engine {
	e := &Engine{
		Commands:   newTable(options.Commands),
		Scripts:    functions.NewScripts(options.Runtimes),
		CallLog:    functions.NewLog(),
		Latency:    latency.Monitor{},
		Extensions: options.Extensions,
		Logger:     options.Logger,
		Version:    options.Version,
		RunID:      NewID(),
		clock:      newClock(),
		logLevel:   options.LogLevel,
		sessions:   map[int64]*Session{},
	}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.host.engine = e
	e.Users = acl.NewUsers(e.Commands.forACL())
	e.Store = store.New(options.Config.Databases, (*observer)(e))
	callLogger := slog.New(slog.NewMultiHandler(options.Logger.Handler(), e.CallLog))
	e.Loader = functions.NewLoader(options.Runtimes, callLogger)
	e.Runner = functions.NewRunner(&e.host, &e.Libraries, callLogger)
	e.Reconfigure(options.Config)
	e.startWorker()
	e.background.Go(e.runCron)
	return e
}

// Reconfigure puts a new configuration into effect.
func (e *Engine) Reconfigure(c config.Config) {
	if c.RequirePass != e.Config.RequirePass {
		rule := "nopass"
		if c.RequirePass != "" {
			rule = ">" + c.RequirePass
		}
		_ = e.Users.Set(acl.DefaultName, "resetpass", rule) // any text is a valid password
	}
	e.Config = c
	e.noteworthy = noteworthy(&c)
	e.Loader.SetConcurrency(c.FunctionLoadConcurrency)
	e.Libraries.SetMemoryLimit(c.FunctionMemoryLimit)
	e.Store.Usage = store.Usage{
		Frequency:    c.MaxMemoryPolicy.Order == config.LeastFrequent,
		LogFactor:    c.LFULogFactor,
		DecayMinutes: c.LFUDecayTime,
	}
	if e.logLevel != nil {
		e.logLevel.Set(c.LogLevel)
	}
}

// Uptime returns how long the engine has run.
func (e *Engine) Uptime() time.Duration { return e.clock.now }

// Shutdown stops the running call, if any, and takes no more commands. It is for
// handlers; the engine's owner sees Done, and calls Close.
func (e *Engine) Shutdown() {
	e.Halt()
	e.cancel()
}

// Done is closed once the engine has begun to shut down. Anyone may call it.
func (e *Engine) Done() <-chan struct{} { return e.ctx.Done() }

// Close shuts the engine down and waits for its goroutines. It is for the
// engine's owner.
func (e *Engine) Close() {
	e.mu.Lock()
	e.Shutdown()
	e.mu.Unlock()
	e.background.Wait()

	e.mu.Lock()
	defer e.mu.Unlock()
	e.stopWorker()
}

// NewID returns 40 random hexadecimal digits.
func NewID() string {
	var id [20]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
