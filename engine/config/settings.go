package config

import (
	"crypto/tls"
	"log/slog"
	"math"
	"time"
)

const megabyte = 1 << 20

// settings is the table. Its order is that of config.toml.
var settings = append([]*Setting{
	{
		Name: "bind", Default: "127.0.0.1", Fixed: true,
		Help:  "The addresses to listen on, separated by spaces. * is every IPv4 address, and one after a minus sign may be missing.",
		field: func(c *Config) value { return words{&c.Bind} },
	},
	{
		Name: "port", Default: "6379", Fixed: true,
		Help:  "The TCP port to listen on. 0 is none.",
		field: func(c *Config) value { return integer{&c.Port, 0, math.MaxUint16} },
	},
	{
		Name: "unixsocket", Default: "", Fixed: true,
		Help:  "The path of a Unix socket to listen on.",
		field: func(c *Config) value { return plain{&c.UnixSocket} },
	},
	{
		Name: "unixsocketperm", Default: "0", Fixed: true,
		Help:  "That socket's permissions, in octal digits. 0 leaves them to the umask.",
		field: func(c *Config) value { return permissions{&c.UnixSocketPerm} },
	},
	{
		Name: "io-threads", Default: "1", Fixed: true,
		Help:  "Event loops that read and write the sockets. Commands still run one at a time.",
		field: func(c *Config) value { return integer{&c.IOThreads, 1, 128} },
	},
	{
		Name: "tls-port", Default: "0", Fixed: true,
		Help:  "The port to serve TLS on. 0 is none.",
		field: func(c *Config) value { return integer{&c.TLS.Port, 0, math.MaxUint16} },
	},
	{
		Name: "tls-cert-file", Default: "", Fixed: true,
		Help:  "The server's certificate chain, in PEM.",
		field: func(c *Config) value { return plain{&c.TLS.CertFile} },
	},
	{
		Name: "tls-key-file", Default: "", Fixed: true,
		Help:  "The server's private key, in PEM.",
		field: func(c *Config) value { return plain{&c.TLS.KeyFile} },
	},
	{
		Name: "tls-ca-cert-file", Default: "", Fixed: true,
		Help:  "The authorities that sign clients' certificates, in PEM.",
		field: func(c *Config) value { return plain{&c.TLS.CACertFile} },
	},
	{
		Name: "tls-auth-clients", Default: "yes", Fixed: true,
		Help: "Whether a TLS client needs a certificate: yes, no or optional.",
		field: func(c *Config) value {
			return choice[tls.ClientAuthType]{&c.TLS.AuthClients, []option[tls.ClientAuthType]{
				{"yes", tls.RequireAndVerifyClientCert}, {"no", tls.NoClientCert}, {"optional", tls.VerifyClientCertIfGiven},
			}}
		},
	},

	{
		Name: "protected-mode", Default: "yes",
		Help:  "Whether to refuse clients on other machines while the default user has no password.",
		field: func(c *Config) value { return yesNo(&c.ProtectedMode) },
	},
	{
		Name: "requirepass", Default: "", Secret: true,
		Help:  "The default user's password.",
		field: func(c *Config) value { return plain{&c.RequirePass} },
	},
	{
		Name: "aclfile", Default: "", Fixed: true,
		Help:  "A file of users, which is read at start-up and by ACL LOAD, and written by ACL SAVE.",
		field: func(c *Config) value { return plain{&c.ACLFile} },
	},
	{
		Name: "acllog-max-len", Default: "128",
		Help:  "Refusals that ACL LOG keeps.",
		field: func(c *Config) value { return integer{&c.ACLLogMaxLen, 0, 1 << 16} },
	},
	{
		Name: "maxclients", Default: "10000",
		Help:  "Connections that are let in at once. Start-up lowers it to fit the limit on open files.",
		field: func(c *Config) value { return integer{&c.MaxClients, 1, math.MaxInt32} },
	},
	{
		Name: "timeout", Default: "0",
		Help:  "Seconds after which an idle client is closed, unless it is blocked or subscribed. 0 is never.",
		field: func(c *Config) value { return duration{&c.IdleTimeout, time.Second, 0} },
	},
	{
		Name: "tcp-keepalive", Default: "300",
		Help:  "Seconds of silence after which a new connection's peer is probed. 0 is never.",
		field: func(c *Config) value { return duration{&c.TCPKeepAlive, time.Second, 0} },
	},

	{
		Name: "dir", Default: ".", Fixed: true,
		Help:  "The folder for the server's files.",
		field: func(c *Config) value { return folder{&c.Dir} },
	},
	{
		Name: "databases", Default: "16", Fixed: true,
		Help:  "The number of databases that SELECT chooses between.",
		field: func(c *Config) value { return integer{&c.Databases, 1, 1 << 16} },
	},
	{
		Name: "loglevel", Default: "notice",
		Help: "The least that is logged: debug, verbose, notice, warning or nothing.",
		field: func(c *Config) value {
			return choice[slog.Level]{&c.LogLevel, []option[slog.Level]{
				{"debug", slog.LevelDebug}, {"verbose", slog.LevelDebug + 2}, {"notice", slog.LevelInfo},
				{"warning", slog.LevelWarn}, {"nothing", math.MaxInt},
			}}
		},
	},
	{
		Name: "logfile", Default: "", Fixed: true,
		Help:  "The file to add the log to. Without one it goes to standard error.",
		field: func(c *Config) value { return plain{&c.LogFile} },
	},

	{
		Name: "appendonly", Default: "yes",
		Help:  "Whether every write is logged before it is acknowledged.",
		field: func(c *Config) value { return yesNo(&c.AppendOnly) },
	},
	{
		Name: "appendfsync", Default: "everysec",
		Help:  "When the log is forced to disk: everysec, always (before each reply) or no (when the system likes).",
		field: func(c *Config) value { return choice[Fsync]{&c.AppendFsync, fsyncs} },
	},
	{
		Name: "appenddirname", Default: "tenon-log", Fixed: true,
		Help:  "The log's folder, inside dir.",
		field: func(c *Config) value { return fileName{&c.AppendDirName} },
	},
	{
		Name: "auto-aof-rewrite-percentage", Default: "100",
		Help:  "The log is compacted once it has grown by this share of its compacted size. 0 is never.",
		field: func(c *Config) value { return integer{&c.AutoRewritePercentage, 0, math.MaxInt32} },
	},
	{
		Name: "auto-aof-rewrite-min-size", Default: "64mb",
		Help:  "The size below which the log is not compacted by itself.",
		field: func(c *Config) value { return size{&c.AutoRewriteMinSize, 0, math.MaxInt} },
	},
	{
		Name: "save", Default: "3600 1 300 100 60 10000",
		Help:  "When to write a snapshot, as pairs of seconds and changes. With any pair, shutdown writes one too.",
		field: func(c *Config) value { return &c.SaveRules },
	},
	{
		Name: "dbfilename", Default: "dump.rdb", Fixed: true,
		Help:  "The snapshot's file, inside dir.",
		field: func(c *Config) value { return fileName{&c.DBFileName} },
	},
	{
		Name: "stop-writes-on-bgsave-error", Default: "yes",
		Help:  "Whether to refuse writes while snapshots fail and there is no log.",
		field: func(c *Config) value { return yesNo(&c.StopWritesOnSaveError) },
	},

	{
		Name: "replicaof", Alias: "slaveof", Default: "", Fixed: true,
		Help:  "The host and port of a primary to follow, with a space between them. REPLICAOF changes it.",
		field: func(c *Config) value { return &c.Replication.Primary },
	},
	{
		Name: "masteruser", Alias: "primaryuser", Default: "", Secret: true,
		Help:  "The user to log in to the primary as, if not the default one.",
		field: func(c *Config) value { return plain{&c.Replication.User} },
	},
	{
		Name: "masterauth", Alias: "primaryauth", Default: "", Secret: true,
		Help:  "The password for the primary.",
		field: func(c *Config) value { return plain{&c.Replication.Password} },
	},
	{
		Name: "tls-replication", Default: "no",
		Help:  "Whether to reach the primary through TLS, with this server's certificate and authorities.",
		field: func(c *Config) value { return yesNo(&c.Replication.TLS) },
	},
	{
		Name: "replica-read-only", Alias: "slave-read-only", Default: "yes",
		Help:  "A replica refuses writes. This cannot be turned off.",
		field: func(*Config) value { return onlyYes{"a replica that takes writes drifts from its primary"} },
	},
	{
		Name: "replica-serve-stale-data", Alias: "slave-serve-stale-data", Default: "yes",
		Help:  "Whether a replica answers reads while its link to the primary is down.",
		field: func(c *Config) value { return yesNo(&c.Replication.ServeStale) },
	},
	{
		Name: "replica-priority", Alias: "slave-priority", Default: "100",
		Help:  "Sentinel promotes the replica with the lowest number, and never one with 0.",
		field: func(c *Config) value { return integer{&c.Replication.Priority, 0, math.MaxInt32} },
	},
	{
		Name: "replica-announced", Default: "yes",
		Help:  "Whether Sentinel tells clients of this replica.",
		field: func(c *Config) value { return yesNo(&c.Replication.Announced) },
	},
	{
		Name: "replica-announce-ip", Alias: "slave-announce-ip", Default: "",
		Help:  "The address at which others reach this replica, if the primary sees another.",
		field: func(c *Config) value { return host{&c.Replication.AnnounceIP} },
	},
	{
		Name: "replica-announce-port", Alias: "slave-announce-port", Default: "0",
		Help:  "The port at which others reach this replica. 0 is the one that it listens on.",
		field: func(c *Config) value { return integer{&c.Replication.AnnouncePort, 0, math.MaxUint16} },
	},
	{
		Name: "min-replicas-to-write", Alias: "min-slaves-to-write", Default: "0",
		Help:  "A primary refuses writes while it has fewer replicas than this.",
		field: func(c *Config) value { return integer{&c.Replication.MinReplicas, 0, math.MaxInt32} },
	},
	{
		Name: "min-replicas-max-lag", Alias: "min-slaves-max-lag", Default: "10",
		Help:  "Seconds of silence after which a replica no longer counts for that. 0 turns the rule off.",
		field: func(c *Config) value { return duration{&c.Replication.MaxLag, time.Second, 0} },
	},
	{
		Name: "repl-backlog-size", Default: "10mb",
		Help:  "The latest writes that are kept, so that a replica that was cut off needs no full sync.",
		field: func(c *Config) value { return size{&c.Replication.BacklogSize, 1, math.MaxInt} },
	},
	{
		Name: "repl-backlog-ttl", Default: "3600",
		Help:  "Seconds without any replica after which a primary frees that backlog. 0 is never.",
		field: func(c *Config) value { return duration{&c.Replication.BacklogTTL, time.Second, 0} },
	},
	{
		Name: "repl-timeout", Default: "60",
		Help:  "Seconds of silence after which a primary or replica gives up on the other.",
		field: func(c *Config) value { return duration{&c.Replication.Timeout, time.Second, 1} },
	},
	{
		Name: "repl-ping-replica-period", Alias: "repl-ping-slave-period", Default: "10",
		Help:  "Seconds between a primary's pings to its replicas. It must be below their repl-timeout.",
		field: func(c *Config) value { return duration{&c.Replication.PingPeriod, time.Second, 1} },
	},
	{
		Name: "shutdown-timeout", Default: "10",
		Help:  "Seconds that a shutdown waits for replicas to acknowledge the last writes.",
		field: func(c *Config) value { return duration{&c.Replication.ShutdownTimeout, time.Second, 0} },
	},

	{
		Name: "busy-reply-threshold", Alias: "lua-time-limit", Default: "5000",
		Help:  "Milliseconds that a call may run before other clients get BUSY. At 0 or less they wait.",
		field: func(c *Config) value { return duration{&c.BusyReplyThreshold, time.Millisecond, math.MinInt} },
	},
	{
		Name: "script-time-limit", Default: "0",
		Help:  "Milliseconds after which a call is stopped and rolled back. 0 is no limit.",
		field: func(c *Config) value { return duration{&c.ScriptTimeLimit, time.Millisecond, 0} },
	},
	{
		Name: "script-memory-limit", Default: "512mb",
		Help:  "Memory that one call may add: its own, what it writes, its undo records and its reply. 0 is no limit.",
		field: func(c *Config) value { return size{&c.ScriptMemoryLimit, 0, math.MaxInt} },
	},
	{
		Name: "function-load-time-limit", Default: "2000",
		Help:  "Milliseconds that a library's top-level code may run. Compiling does not count.",
		field: func(c *Config) value { return duration{&c.FunctionLoadTimeLimit, time.Millisecond, 1} },
	},
	{
		Name: "function-load-concurrency", Default: "4",
		Help:  "Libraries of one engine that are compiled at once. Further loads wait their turn.",
		field: func(c *Config) value { return integer{&c.FunctionLoadConcurrency, 1, 1024} },
	},
	{
		Name: "function-size-limit", Default: "64mb",
		Help:  "The size of the largest module or Lua library that can be loaded.",
		field: func(c *Config) value { return size{&c.FunctionSizeLimit, 1, math.MaxInt32} },
	},
	{
		Name: "function-memory-limit", Default: "2gb",
		Help: "Memory that all libraries may hold between calls. Past it the instances that have grown most " +
			"are replaced, and a library that would still not fit is refused. 0 is no limit.",
		field: func(c *Config) value { return size{&c.FunctionMemoryLimit, 0, math.MaxInt} },
	},

	{
		Name: "maxmemory", Default: "0",
		Help:  "Memory for data, past which maxmemory-policy applies. 0 is no limit.",
		field: func(c *Config) value { return size{&c.MaxMemory, 0, math.MaxInt} },
	},
	{
		Name: "maxmemory-policy", Default: "noeviction",
		Help: "What to do when memory is full: noeviction, allkeys-lru, allkeys-lfu, allkeys-random, " +
			"volatile-lru, volatile-lfu, volatile-random or volatile-ttl.",
		field: func(c *Config) value { return choice[Policy]{&c.MaxMemoryPolicy, policies} },
	},
	{
		Name: "maxmemory-samples", Default: "5",
		Help:  "The effort spent on choosing a key to evict. More is slower and more exact.",
		field: func(c *Config) value { return integer{&c.MaxMemorySamples, 1, 64} },
	},
	{
		Name: "lfu-log-factor", Default: "10",
		Help:  "How slowly a key's use count rises under an LFU policy.",
		field: func(c *Config) value { return integer{&c.LFULogFactor, 0, math.MaxInt32} },
	},
	{
		Name: "lfu-decay-time", Default: "1",
		Help:  "Minutes without use for that count to fall by one. At 0 it never falls.",
		field: func(c *Config) value { return integer{&c.LFUDecayTime, 0, math.MaxInt32} },
	},

	{
		Name: "proto-max-bulk-len", Default: "512mb",
		Help:  "The size of the largest argument, and of the largest string.",
		field: func(c *Config) value { return size{&c.ProtoMaxBulkLen, megabyte, math.MaxInt32} },
	},
	{
		Name: "client-query-buffer-limit", Default: "1gb",
		Help:  "Input that a client may have waiting, a queued transaction included, before it is dropped.",
		field: func(c *Config) value { return size{&c.QueryBufferLimit, megabyte, math.MaxInt} },
	},
	{
		Name: "client-output-buffer-limit", Default: "normal 1gb 0 0 replica 256mb 64mb 60 pubsub 32mb 8mb 60",
		Help: "For each class of client: the unread output at which it is dropped, " +
			"a lower amount that it may not stay above, and for how many seconds. 0 is no limit.",
		field: func(c *Config) value { return &c.OutputLimits },
	},

	{
		Name: "notify-keyspace-events", Default: "",
		Help:  `The keyspace events to publish, in Redis's letters. "KEA" is nearly all of them.`,
		field: func(c *Config) value { return &c.KeyspaceEvents },
	},
	{
		Name: "tracking-table-max-keys", Default: "1000000",
		Help:  "Keys remembered for CLIENT TRACKING, past which some are invalidated early. 0 is no limit.",
		field: func(c *Config) value { return integer{&c.TrackingTableMaxKeys, 0, math.MaxInt} },
	},
	{
		Name: "slowlog-log-slower-than", Default: "10000",
		Help:  "Microseconds from which a command enters the slow log. -1 turns it off.",
		field: func(c *Config) value { return duration{&c.SlowlogThreshold, time.Microsecond, -1} },
	},
	{
		Name: "slowlog-max-len", Default: "128",
		Help:  "Commands that the slow log keeps.",
		field: func(c *Config) value { return integer{&c.SlowlogMaxLen, 0, math.MaxInt} },
	},
	{
		Name: "latency-monitor-threshold", Default: "0",
		Help:  "Milliseconds from which a command's time is kept for LATENCY LATEST and HISTORY. 0 turns that off.",
		field: func(c *Config) value { return duration{&c.LatencyThreshold, time.Millisecond, 0} },
	},
	{
		Name: "latency-tracking", Default: "no",
		Help:  "Whether to keep a histogram of each command's times, for LATENCY HISTOGRAM and INFO. It slows scripts' commands.",
		field: func(c *Config) value { return yesNo(&c.LatencyTracking) },
	},
	{
		Name: "metrics-addr", Default: "", Fixed: true,
		Help:  `Where to serve /metrics for Prometheus, such as "127.0.0.1:9121". It asks for no password. Without one it is off.`,
		field: func(c *Config) value { return plain{&c.MetricsAddr} },
	},

	{
		Name: "hll-sparse-max-bytes", Default: "3000",
		Help:  "The size at which a HyperLogLog changes from its sparse form to its dense one.",
		field: func(c *Config) value { return size{&c.HLLSparseMaxBytes, 0, math.MaxInt} },
	},
	{
		Name: "stream-node-max-entries", Default: "100",
		Help:  "Entries in each block of a stream. Trimming with ~ removes whole blocks. 0 is no limit.",
		field: func(c *Config) value { return integer{&c.StreamNodeMaxEntries, 0, math.MaxInt} },
	},
}, inertSettings()...)
