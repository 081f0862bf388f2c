package servercmd_test

import (
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

func dialWithLua(t *testing.T, settings map[string]string) *enginetest.Conn {
	return enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}, Settings: settings}).Dial(t)
}

func TestLatencyMonitor(t *testing.T) {
	conn := dialWithLua(t, map[string]string{"script-time-limit": "30", "slowlog-log-slower-than": "-1"})
	conn.Expect("-…", "EVAL", "while true do end", "0")
	conn.Expect("[]", "LATENCY", "LATEST")
	conn.Expect("…monitor is off…", "LATENCY", "DOCTOR")

	conn.Expect("+OK", "CONFIG", "SET", "latency-monitor-threshold", "25")
	conn.Expect("-…", "EVAL", "while true do end", "0")
	conn.Expect("+OK", "CONFIG", "SET", "latency-monitor-threshold", "1000000")
	conn.Expect(`[["command" :… :… :…]]`, "LATENCY", "LATEST")
	conn.Expect("[[:… :…]]", "LATENCY", "HISTORY", "command")
	conn.Expect("[]", "LATENCY", "HISTORY", "nosuch")
	conn.Expect("…command: …", "LATENCY", "DOCTOR")
	conn.Expect(":0", "SLOWLOG", "LEN")
	conn.Expect(":0", "LATENCY", "RESET", "nosuch")
	conn.Expect(":1", "LATENCY", "RESET")
	conn.Expect("[]", "LATENCY", "LATEST")
}

func TestLatencyHistogram(t *testing.T) {
	conn := dialWithLua(t, nil)
	conn.Expect("nil", "GET", "key")
	conn.Expect("[]", "LATENCY", "HISTOGRAM")

	conn.Expect("+OK", "CONFIG", "SET", "latency-tracking", "yes")
	conn.Expect("nil", "EVAL", "for i = 1, 20 do redis.call('get', 'key') end", "0")
	conn.Expect(`["get" ["calls" :20 "histogram_usec" […:20]]]`, "LATENCY", "HISTOGRAM", "GET", "get", "set", "nosuch")
	conn.Expect(`["config|set" ["calls" :1 "histogram_usec" [:… :1]]]`, "LATENCY", "HISTOGRAM", "config")
	if got := conn.Info("latency_percentiles_usec_get"); !strings.HasPrefix(got, "p50=") || strings.HasPrefix(got, "p50=0.000") {
		t.Errorf("got %q", got)
	}
	conn.Expect("+OK", "CONFIG", "RESETSTAT")
	conn.Expect("[]", "LATENCY", "HISTOGRAM", "get")
}
