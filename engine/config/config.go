// Package config declares the server's settings, once, under Redis's names. The
// config file, the flags and CONFIG GET and SET all come from that one table.
package config

import (
	"crypto/tls"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/tenon-server/tenon/engine/pubsub"
)

// Config is the value of every setting. settings.go says what each means.
type Config struct {
	Bind           []string
	Port           int
	UnixSocket     string
	UnixSocketPerm fs.FileMode
	TLS            TLS
	Dir            string
	Databases      int
	IOThreads      int
	LogLevel       slog.Level
	LogFile        string

	ProtectedMode bool
	RequirePass   string
	ACLFile       string
	ACLLogMaxLen  int
	MaxClients    int
	IdleTimeout   time.Duration
	TCPKeepAlive  time.Duration

	AppendOnly            bool
	AppendFsync           Fsync
	AppendDirName         string
	AutoRewritePercentage int
	AutoRewriteMinSize    int
	SaveRules             SaveRules
	DBFileName            string
	StopWritesOnSaveError bool

	Replication Replication

	BusyReplyThreshold      time.Duration
	ScriptTimeLimit         time.Duration
	ScriptMemoryLimit       int
	FunctionLoadTimeLimit   time.Duration
	FunctionLoadConcurrency int
	FunctionSizeLimit       int
	FunctionMemoryLimit     int

	MaxMemory        int
	MaxMemoryPolicy  Policy
	MaxMemorySamples int
	LFULogFactor     int
	LFUDecayTime     int

	ProtoMaxBulkLen  int
	QueryBufferLimit int
	OutputLimits     OutputLimits

	KeyspaceEvents       pubsub.Events
	TrackingTableMaxKeys int
	SlowlogThreshold     time.Duration
	SlowlogMaxLen        int
	LatencyThreshold     time.Duration
	LatencyTracking      bool
	MetricsAddr          string

	HLLSparseMaxBytes    int
	StreamNodeMaxEntries int

	// File is the absolute path of the config file, if there is one.
	File string
	// Users is that file's users, each a name and its rules. It is no Setting, because
	// ACL has its own commands.
	Users []string

	inert map[string]string // the settings that have no effect
}

// TLS is the settings whose names start with tls.
type TLS struct {
	Port                          int
	CertFile, KeyFile, CACertFile string
	AuthClients                   tls.ClientAuthType
}

// Default returns the default configuration.
func Default() Config {
	c := Config{inert: map[string]string{}}
	for _, setting := range settings {
		if err := setting.Set(&c, setting.Default); err != nil {
			panic(fmt.Sprintf("config: the default of %s: %v", setting.Name, err))
		}
	}
	return c
}

// Clone returns a copy that can be changed without affecting c.
func (c *Config) Clone() Config {
	clone := *c
	clone.inert = maps.Clone(c.inert)
	return clone
}

// Set changes a setting by name. The error names the setting, or the nearest
// one that exists.
func (c *Config) Set(name, text string) error {
	setting := Lookup(name)
	if setting == nil {
		return fmt.Errorf("unknown setting %q; did you mean %q?", name, Nearest(name))
	}
	if err := setting.Set(c, text); err != nil {
		return fmt.Errorf("%s: cannot be %q: %w", name, text, err)
	}
	return nil
}

// Setting is one row of the table.
type Setting struct {
	Name    string
	Alias   string
	Default string
	// Help is empty for a setting that has no effect.
	Help string
	// Fixed settings cannot be changed while the server runs.
	Fixed bool
	// Secret values are kept out of SLOWLOG and MONITOR.
	Secret bool

	field func(*Config) value
}

// Get returns the setting's value in c, as CONFIG GET spells it.
func (s *Setting) Get(c *Config) string { return s.field(c).String() }

// Set parses text into c.
func (s *Setting) Set(c *Config, text string) error { return s.field(c).Set(text) }

// Inert reports whether the setting is accepted only for Redis's sake.
func (s *Setting) Inert() bool { return s.Help == "" }

// Settings returns the table. It must not be changed.
func Settings() []*Setting { return settings }

// Lookup returns the setting with the given name or alias, in any case, or nil.
func Lookup(name string) *Setting {
	for _, setting := range settings {
		if strings.EqualFold(name, setting.Name) || setting.Alias != "" && strings.EqualFold(name, setting.Alias) {
			return setting
		}
	}
	return nil
}

// Nearest returns the name of the setting that is spelled most like name.
func Nearest(name string) string {
	const longest = 64
	name = strings.ToLower(name[:min(len(name), longest)])
	return slices.MinFunc(settings, func(a, b *Setting) int {
		return levenshtein.ComputeDistance(name, a.Name) - levenshtein.ComputeDistance(name, b.Name)
	}).Name
}

// Resembles reports whether name is a slip or two of the fingers away from a setting's.
func Resembles(name string) bool {
	return levenshtein.ComputeDistance(strings.ToLower(name), Nearest(name)) <= 2
}
