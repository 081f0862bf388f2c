package servercmd

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/heap"
	"github.com/tenon-server/tenon/engine/pubsub"
)

// section is one part of INFO.
type section struct {
	title string
	write func(*report, *engine.Engine)
	// onRequest sections are left out of a plain INFO.
	onRequest bool
}

var sections = []section{
	{title: "Server", write: serverSection},
	{title: "Clients", write: clientsSection},
	{title: "Memory", write: memorySection},
	{title: "Persistence", write: func(*report, *engine.Engine) {}},
	{title: "Stats", write: statsSection},
	{title: "Replication", write: func(*report, *engine.Engine) {}},
	{title: "CPU", write: cpuSection},
	{title: "Commandstats", write: commandSection, onRequest: true},
	{title: "Errorstats", write: errorSection},
	{title: "Latencystats", write: latencySection, onRequest: true},
	{title: "Cluster", write: func(r *report, _ *engine.Engine) { r.add("cluster_enabled", 0) }},
	{title: "Keyspace", write: keyspaceSection},
}

func info(c *engine.Call) error {
	asked := map[string]bool{"default": len(c.Args) == 1}
	for _, name := range c.Args[1:] {
		asked[strings.ToLower(string(name))] = true
	}
	var r report
	for _, s := range sections {
		if asked["all"] || asked["everything"] || asked[strings.ToLower(s.title)] || asked["default"] && !s.onRequest {
			if r.Len() > 0 {
				r.WriteString("\r\n")
			}
			r.WriteString("# " + s.title + "\r\n")
			s.write(&r, c.Engine)
			for _, extension := range c.Engine.Extensions {
				extension.Info(s.title, r.add)
			}
		}
	}
	c.Reply.Verbatim("txt", r.String())
	return nil
}

type report struct{ strings.Builder }

func (r *report) add(name string, value any) {
	if holds, ok := value.(bool); ok {
		value = count(holds)
	}
	fmt.Fprintf(r, "%s:%v\r\n", name, value)
}

// addBytes adds a size, and its _human form.
func (r *report) addBytes(name string, n int) {
	r.add(name, n)
	human, size := strconv.Itoa(n)+"B", float64(n)
	for _, unit := range "KMGTP" {
		if size /= 1024; size >= 1 {
			human = fmt.Sprintf("%.2f%c", size, unit)
		}
	}
	r.add(name+"_human", human)
}

// A path may have any character in it.
var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func serverSection(r *report, e *engine.Engine) {
	r.add("redis_version", engine.RedisVersion)
	r.add("server_name", "tenon")
	r.add("tenon_version", e.Version)
	r.add("redis_mode", "standalone")
	r.add("os", runtime.GOOS+" "+runtime.GOARCH)
	r.add("arch_bits", strconv.IntSize)
	r.add("go_version", runtime.Version())
	r.add("goroutines", runtime.NumGoroutine())
	r.add("process_id", os.Getpid())
	r.add("run_id", e.RunID)
	r.add("tcp_port", e.Config.Port)
	r.add("server_time_usec", time.Now().UnixMicro())
	r.add("uptime_in_seconds", int(e.Uptime().Seconds()))
	r.add("uptime_in_days", int(e.Uptime().Hours()/24))
	r.add("config_file", oneLine.Replace(e.Config.File))
}

func clientsSection(r *report, e *engine.Engine) {
	sessions := e.Sessions()
	var blocked, subscribed, watching, maxInput, maxOutput int
	for _, s := range sessions {
		status := s.Status()
		blocked += count(status.Blocked)
		subscribed += count(s.Subscribed())
		watching += count(status.Watching)
		maxInput, maxOutput = max(maxInput, status.Input), max(maxOutput, status.Output)
	}
	waiting := e.Waiting()
	r.add("connected_clients", len(sessions))
	r.add("maxclients", e.Config.MaxClients)
	r.add("client_recent_max_input_buffer", maxInput)
	r.add("client_recent_max_output_buffer", maxOutput)
	r.add("blocked_clients", blocked)
	r.add("tracking_clients", e.TrackingTotals().Clients)
	r.add("pubsub_clients", subscribed)
	r.add("watching_clients", watching)
	r.add("total_watched_keys", waiting.WatchedKeys)
	r.add("total_blocking_keys", waiting.BlockedKeys)
	r.add("total_blocking_keys_on_nokey", waiting.BlockedKeysOrGone)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func memorySection(r *report, e *engine.Engine) {
	used, resident := e.UsedMemory(), heap.Resident()
	libraries, functions := e.Libraries.All(), 0
	libraryBytes, grown := e.Libraries.Memory()
	for _, library := range libraries {
		functions += len(library.Functions)
	}
	r.addBytes("used_memory", used)
	r.addBytes("used_memory_rss", resident)
	r.addBytes("used_memory_peak", e.PeakMemory())
	r.add("used_memory_overhead", used-e.Store.Used())
	r.add("used_memory_startup", engine.StartupMemory)
	r.add("used_memory_dataset", e.Store.Used())
	r.addBytes("used_memory_live_heap", heap.Live())
	r.add("used_memory_scripts_eval", e.Scripts.Bytes())
	r.add("used_memory_functions", libraryBytes)
	r.add("used_memory_functions_grown", grown)
	r.add("function_memory_limit", e.Config.FunctionMemoryLimit)
	r.addBytes("used_memory_scripts", e.Scripts.Bytes()+libraryBytes)
	r.addBytes("total_system_memory", heap.System())
	r.add("number_of_cached_scripts", e.Scripts.Len())
	r.add("number_of_functions", functions)
	r.add("number_of_libraries", len(libraries))
	r.addBytes("maxmemory", e.Config.MaxMemory)
	r.add("maxmemory_policy", e.Config.MaxMemoryPolicy)
	r.add("mem_fragmentation_ratio", fmt.Sprintf("%.2f", float64(resident)/float64(used)))
	r.add("mem_fragmentation_bytes", resident-used)
	r.add("mem_not_counted_for_evict", 0)
	r.add("mem_allocator", "go")
	r.add("lazyfree_pending_objects", 0)
}

func statsSection(r *report, e *engine.Engine) {
	stats, tracked, loads := &e.Stats, e.TrackingTotals(), e.Loader.Loads()
	r.add("total_connections_received", stats.Connections)
	r.add("total_commands_processed", stats.Commands)
	r.add("instantaneous_ops_per_sec", stats.OpsPerSecond)
	r.add("total_net_input_bytes", stats.BytesIn)
	r.add("total_net_output_bytes", stats.BytesOut)
	r.add("rejected_connections", stats.RefusedConnections)
	r.add("expired_keys", stats.ExpiredKeys)
	r.add("evicted_keys", stats.EvictedKeys)
	r.add("evicted_scripts", e.Scripts.Evicted)
	r.add("function_memory_restarts", e.Libraries.Trimmed())
	r.add("function_loads_running", loads.Running)
	r.add("function_loads_waiting", loads.Waiting)
	r.add("keyspace_hits", e.Store.Hits)
	r.add("keyspace_misses", e.Store.Misses)
	r.add("pubsub_channels", e.PubSub.Len(pubsub.Channel))
	r.add("pubsub_patterns", e.PubSub.Len(pubsub.Pattern))
	r.add("pubsubshard_channels", e.PubSub.Len(pubsub.Shard))
	r.add("tracking_total_keys", tracked.Keys)
	r.add("tracking_total_items", tracked.Items)
	r.add("tracking_total_prefixes", tracked.Prefixes)
	r.add("total_error_replies", stats.ErrorReplies)
	r.add("client_query_buffer_limit_disconnections", stats.QueryLimitDrops)
	r.add("client_output_buffer_limit_disconnections", stats.OutputLimitDrops)
	for _, reason := range []acl.Reason{acl.DeniedLogin, acl.DeniedCommand, acl.DeniedKey, acl.DeniedChannel} {
		r.add("acl_access_denied_"+strings.Replace(reason.String(), "command", "cmd", 1), e.Users.Log.Denied[reason])
	}
}

func cpuSection(r *report, _ *engine.Engine) {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		r.add("used_cpu_sys", fmt.Sprintf("%d.%06d", usage.Stime.Sec, usage.Stime.Usec))
		r.add("used_cpu_user", fmt.Sprintf("%d.%06d", usage.Utime.Sec, usage.Utime.Usec))
	}
}

func commandSection(r *report, e *engine.Engine) {
	for command := range e.Commands.All() {
		if s := command.Stats; s.Calls+s.Rejected > 0 {
			perCall := float64(s.Time) / float64(time.Microsecond) / float64(max(s.Calls, 1))
			r.add("cmdstat_"+command.FullName, fmt.Sprintf("calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				s.Calls, s.Time.Microseconds(), perCall, s.Rejected, s.Failed))
		}
	}
}

// A script makes up its error codes, and they must not make up fields.
var fieldSafe = strings.NewReplacer("#", "_", ":", "_", "\r", "_", "\n", "_")

func errorSection(r *report, e *engine.Engine) {
	for _, code := range slices.Sorted(maps.Keys(e.Stats.Errors)) {
		r.add("errorstat_"+fieldSafe.Replace(code), fmt.Sprint("count=", e.Stats.Errors[code]))
	}
}

func keyspaceSection(r *report, e *engine.Engine) {
	for i := range e.Store.Databases() {
		if db := e.Store.DB(i); db.Len() > 0 {
			r.add(fmt.Sprint("db", i), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=%d", db.Len(), db.Expiring(), db.AverageTTL()))
		}
	}
}
