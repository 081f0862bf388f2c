package scriptcmd

import (
	"encoding/hex"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

func functionInfo(c *engine.Call) error {
	w, libraries := c.Reply, c.Engine.Libraries.All()
	w.Array(len(libraries))
	for _, library := range libraries {
		w.Map(8)
		resp.Field(w, "name").BulkString(library.Name)
		resp.Field(w, "engine").BulkString(library.Engine)
		resp.Field(w, "language").BulkString(library.Language)
		resp.Field(w, "size").Int(int64(len(library.Code)))
		resp.Field(w, "sha256").BulkString(hex.EncodeToString(library.Checksum[:]))
		resp.Field(w, "loaded_at_ms").Int(library.LoadedAt.UnixMilli())
		resp.Field(w, "load_duration_ns").Int(int64(library.LoadTime))
		describeFunctions(resp.Field(w, "functions"), library)
	}
	return nil
}

func functionMetrics(c *engine.Call) error {
	w, libraries := c.Reply, c.Engine.Libraries.All()
	w.Array(len(libraries))
	for _, library := range libraries {
		w.Map(4)
		resp.Field(w, "name").BulkString(library.Name)
		resp.Field(w, "memory").Int(int64(library.Memory()))
		resp.Field(w, "restarts").Int(library.Restarts())
		resp.Field(w, "functions").Array(len(library.Functions))
		for _, function := range library.Functions {
			describeStats(w, function)
		}
	}
	return nil
}

func describeStats(w resp.Writer, function *functions.Function) {
	stats := &function.Stats
	w.Map(9)
	resp.Field(w, "name").BulkString(function.Name)
	resp.Field(w, "calls").Int(stats.Calls)
	resp.Field(w, "errors").Int(stats.Errors)
	resp.Field(w, "kills").Int(stats.Kills)
	resp.Field(w, "rollbacks").Int(stats.Rollbacks)
	resp.Field(w, "total_ns").Int(int64(stats.Latency.Total))
	resp.Field(w, "p50_ns").Int(int64(stats.Latency.Quantile(0.5)))
	resp.Field(w, "p99_ns").Int(int64(stats.Latency.Quantile(0.99)))
	resp.Field(w, "max_ns").Int(int64(stats.Latency.Max))
}

func functionLogs(c *engine.Call) error {
	if len(c.Args) > 3 {
		return c.WrongArity()
	}
	var cursor int64
	if len(c.Args) == 3 {
		var ok bool
		if cursor, ok = resp.ParseInt(c.Args[2]); !ok || cursor < 0 {
			return resp.Error("ERR invalid cursor")
		}
	}
	lines, missed, next := c.Engine.CallLog.Read(cursor)
	w := c.Reply
	w.Map(3)
	resp.Field(w, "cursor").Int(next)
	resp.Field(w, "missed").Int(missed)
	resp.Field(w, "lines").Array(len(lines))
	for _, line := range lines {
		w.Map(5)
		resp.Field(w, "time_ms").Int(line.At.UnixMilli())
		resp.Field(w, "level").BulkString(levelName(line.Level))
		resp.Field(w, "library").BulkString(line.Library)
		resp.Field(w, "function").BulkString(line.Function)
		resp.Field(w, "text").BulkString(line.Text)
	}
	return nil
}
