package metrics

import (
	"fmt"
	"strconv"

	"github.com/tenon-server/tenon/engine"
)

var (
	buildInfo   = gauge("build_info", "1, with the version in a label.", "version")
	uptime      = gauge("uptime_seconds", "How long the server has run.")
	runningCall = gauge("running_call_seconds", "How long the call in progress has run, or 0.")

	connectedClients    = gauge("connected_clients", "Open connections.")
	blockedClients      = gauge("blocked_clients", "Clients that wait in a blocking command.")
	maxClients          = gauge("max_clients", "The setting maxclients.")
	connections         = counter("connections", "Connections that were let in.")
	rejectedConnections = counter("rejected_connections", "Connections that were refused.")
	droppedClients      = counter("dropped_clients", "Clients that were dropped for passing a buffer's limit.", "buffer")
	inputBytes          = counter("net_input_bytes", "Bytes read from clients.")
	outputBytes         = counter("net_output_bytes", "Bytes written to clients.")
	errorReplies        = counter("error_replies", "Replies that were errors.")

	usedMemory  = gauge("memory_used_bytes", "Memory that counts towards maxmemory.")
	maxMemory   = gauge("memory_max_bytes", "The setting maxmemory. 0 is no limit.")
	keys        = gauge("keys", "Keys in a database.", "db")
	expiring    = gauge("keys_expiring", "Keys that have an expiry.", "db")
	expiredKeys = counter("expired_keys", "Keys that expired.")
	evictedKeys = counter("evicted_keys", "Keys that were evicted to stay within maxmemory.")
	hits        = counter("keyspace_hits", "Reads that found their key.")
	misses      = counter("keyspace_misses", "Reads that did not.")
)

func (r *reading) readServer(e *engine.Engine) {
	stats := &e.Stats
	connected, blocked := e.CountClients()
	running, _ := e.Runner.Running()
	r.add(buildInfo, 1, e.Version)
	r.add(uptime, e.Uptime().Seconds())
	r.add(runningCall, running.Elapsed.Seconds())

	r.add(connectedClients, float64(connected))
	r.add(blockedClients, float64(blocked))
	r.add(maxClients, float64(e.Config.MaxClients))
	r.add(connections, float64(stats.Connections))
	r.add(rejectedConnections, float64(stats.RefusedConnections))
	r.add(droppedClients, float64(stats.QueryLimitDrops), "query")
	r.add(droppedClients, float64(stats.OutputLimitDrops), "output")
	r.add(inputBytes, float64(stats.BytesIn))
	r.add(outputBytes, float64(stats.BytesOut))
	r.add(errorReplies, float64(stats.ErrorReplies))

	// These only read the store's counters, which is safe in the middle of a call.
	r.add(usedMemory, float64(e.UsedMemory()))
	r.add(maxMemory, float64(e.Config.MaxMemory))
	r.add(expiredKeys, float64(stats.ExpiredKeys))
	r.add(evictedKeys, float64(stats.EvictedKeys))
	r.add(hits, float64(e.Store.Hits))
	r.add(misses, float64(e.Store.Misses))
	for i := range e.Store.Databases() {
		if db := e.Store.DB(i); i == 0 || db.Len() > 0 {
			r.add(keys, float64(db.Len()), strconv.Itoa(i))
			r.add(expiring, float64(db.Expiring()), strconv.Itoa(i))
		}
	}
}

var (
	commandCalls    = counter("command_calls", "Calls of a command, from clients and from scripts.", "command")
	commandSeconds  = counter("command_seconds", "Time spent in a command.", "command")
	commandFailures = counter("command_failures", "Calls that ran, and gave an error.", "command")
	commandRefusals = counter("command_refusals", "Calls that were refused before they ran.", "command")
)

func (r *reading) readCommands(table *engine.Table) {
	for command := range table.All() {
		if s := &command.Stats; s.Calls+s.Rejected > 0 {
			r.add(commandCalls, float64(s.Calls), command.FullName)
			r.add(commandSeconds, s.Time.Seconds(), command.FullName)
			r.add(commandFailures, float64(s.Failed), command.FullName)
			r.add(commandRefusals, float64(s.Rejected), command.FullName)
		}
	}
}

// infoFields are what persistence and replication tell through INFO, by the names there.
var infoFields = map[string]*family{
	"loading":                     gauge("loading", "1 while the data is being loaded."),
	"rdb_changes_since_last_save": gauge("snapshot_pending_changes", "Changes since the last snapshot."),
	"rdb_last_save_time":          gauge("snapshot_timestamp_seconds", "When the last snapshot was written, or else the server started."),
	"rdb_last_bgsave_status":      gauge("snapshot_ok", "0 if the last snapshot failed."),
	"aof_enabled":                 gauge("log_enabled", "1 if writes are logged."),
	"aof_last_write_status":       gauge("log_write_ok", "0 while the log cannot be written."),
	"aof_last_bgrewrite_status":   gauge("log_compaction_ok", "0 if the log's last compaction failed."),
	"aof_current_size":            gauge("log_size_bytes", "The size of the log."),
	"role":                        gauge("primary", "1 on a primary, and 0 on a replica."),
	"connected_slaves":            gauge("connected_replicas", "Replicas that follow this server."),
	"master_link_status":          gauge("primary_link_up", "On a replica, 1 while it is linked to its primary."),
	"master_repl_offset":          gauge("replication_offset_bytes", "This server's place in the stream of writes."),
}

// infoWords are the numbers for those fields' values that are words.
var infoWords = map[string]float64{"true": 1, "false": 0, "ok": 1, "err": 0, "up": 1, "down": 0, "master": 1, "slave": 0}

func (r *reading) readExtensions(extensions []engine.Extension) {
	add := func(name string, value any) {
		f := infoFields[name]
		if f == nil {
			return
		}
		text := fmt.Sprint(value)
		if n, isWord := infoWords[text]; isWord {
			r.add(f, n)
		} else if n, err := strconv.ParseFloat(text, 64); err == nil {
			r.add(f, n)
		}
	}
	for _, extension := range extensions {
		extension.Info("Persistence", add)
		extension.Info("Replication", add)
	}
}
