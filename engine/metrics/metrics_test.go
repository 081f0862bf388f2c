package metrics_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

const library = `#!lua name=Shop
redis.register_function('buy', function(keys) return redis.call('incr', keys[1]) end)
redis.register_function('fail', function() return redis.error_reply('A"\255{} no') end)
redis.register_function('spin', function() redis.call('set', 'undone', 1) while true do end end)
redis.register_function('idle', function() end)`

func start(t *testing.T, settings map[string]string) *enginetest.Server {
	server := enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}, Settings: settings})
	server.Dial(t).Expect(`"Shop"`, "FUNCTION", "LOAD", library)
	return server
}

func freeAddr(t testing.TB) string { return enginetest.At(enginetest.FreePort(t)).Addr }

func scrape(t testing.TB, addr string) string {
	t.Helper()
	response, err := http.Get("http://" + addr + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s, %v:\n%s", response.Status, err, body)
	}
	return string(body)
}

// expect checks that a page has each line, as a pattern of enginetest.Matches.
func expect(t *testing.T, page string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		found := false
		for got := range strings.SplitSeq(page, "\n") {
			found = found || enginetest.Matches(line, got)
		}
		if !found {
			t.Errorf("no line is %s", line)
		}
	}
}

func TestScrapeCountsCallsEvenDuringOne(t *testing.T) {
	addr := freeAddr(t)
	server := start(t, map[string]string{"metrics-addr": addr, "dir": t.TempDir()})
	conn, spinner := server.Dial(t), server.Dial(t)
	conn.Expect(":1", "FCALL", "buy", "1", "n")
	conn.Expect(":2", "FCALL", "buy", "1", "n")
	conn.Expect("-A…", "FCALL", "fail", "0")

	spinner.Send("FCALL", "spin", "0")
	enginetest.Eventually(t, "a scrape to see the call", func() bool { return !strings.Contains(scrape(t, addr), "\ntenon_running_call_seconds 0\n") })
	conn.Expect("+OK", "FUNCTION", "KILL")
	spinner.ExpectNext("-ERR Script killed…")

	page := scrape(t, addr)
	expect(t, page,
		`tenon_function_calls_total{function="buy",library="Shop"} 2`,
		`tenon_function_calls_total{function="idle",library="Shop"} 0`,
		`tenon_function_errors_total{function="fail",library="Shop"} 1`,
		`tenon_function_errors_total{function="spin",library="Shop"} 0`,
		`tenon_function_kills_total{function="spin",library="Shop"} 1`,
		`tenon_function_rollbacks_total{function="spin",library="Shop"} 1`,
		`tenon_function_duration_seconds_bucket{function="spin",library="Shop",le="0.001048576"} 0`,
		`tenon_function_duration_seconds_bucket{function="buy",library="Shop",le="17.179869184"} 2`,
		`tenon_function_duration_seconds_count{function="buy",library="Shop"} 2`,
		`tenon_command_calls_total{command="incr"} 2`, `tenon_keys{db="0"} 1`, "tenon_connected_clients 3",
		"tenon_running_call_seconds 0", "tenon_log_enabled 1", "tenon_log_write_ok 1", "go_goroutines …")
	if problems, err := promlint.New(strings.NewReader(page)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, %v", problems, err)
	}

	conn.Expect("+OK", "FUNCTION", "FLUSH")
	if strings.Contains(scrape(t, addr), "Shop") {
		t.Error("a deleted library is still shown")
	}
	if err := server.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := net.Dial("tcp", addr); err == nil {
		t.Error("the endpoint outlived its server")
	}
}

func TestSilentConnectionsDoNotKeepScrapersOut(t *testing.T) {
	t.Parallel()
	endpoint := enginetest.At(enginetest.FreePort(t))
	start(t, map[string]string{"metrics-addr": endpoint.Addr})
	for range 10 {
		endpoint.Dial(t).SendRaw("GET /metr")
	}
	expect(t, scrape(t, endpoint.Addr), "tenon_loading 0")
}

func TestScrapeShowsAReplicasLink(t *testing.T) {
	addr, primary := freeAddr(t), start(t, nil)
	replica := start(t, map[string]string{"metrics-addr": addr}).Dial(t)
	expect(t, scrape(t, addr), "tenon_primary 1", "tenon_connected_replicas 0")
	replica.Do("REPLICAOF", "127.0.0.1", strconv.Itoa(primary.Port))
	enginetest.Eventually(t, "the link", func() bool { return replica.Info("master_link_status") == "up" })
	expect(t, scrape(t, addr), "tenon_primary 0", "tenon_primary_link_up 1", "tenon_replication_offset_bytes …")
}

func TestBadAddressStopsStartUp(t *testing.T) {
	_, err := enginetest.TryStart(t, enginetest.Options{Settings: map[string]string{"metrics-addr": "9121"}})
	if err == nil || !strings.Contains(err.Error(), "metrics-addr: ") || !strings.Contains(err.Error(), "missing port") {
		t.Errorf("got %v", err)
	}
}

func TestRedisExporter(t *testing.T) {
	t.Parallel()
	program, err := exec.LookPath("prometheus-redis-exporter") // Debian's name
	if err != nil {
		program = enginetest.Need(t, "redis_exporter")
	}
	server := start(t, map[string]string{"latency-monitor-threshold": "5", "latency-tracking": "yes", "script-time-limit": "20"})
	conn := server.Dial(t)
	conn.Expect("+OK", "SET", "key", "12345", "EX", "1000")
	conn.Expect("-…", "FCALL", "spin", "0")

	port := enginetest.FreePort(t)
	cmd := exec.Command(program, "-redis.addr", server.Addr, "-web.listen-address", "127.0.0.1:"+strconv.Itoa(port), "-check-keys", "k*", "-export-client-list")
	var log strings.Builder
	cmd.Stderr = &log
	t.Cleanup(func() { // after the process has ended
		if strings.Contains(log.String(), "level=error") {
			t.Error(log.String())
		}
	})
	expect(t, scrape(t, enginetest.StartProcess(t, cmd, port).Addr),
		"redis_up 1", `redis_exporter_last_scrape_error{err=""} 0`, `redis_db_keys{db="db0"} 1`, `redis_db_keys_expiring{db="db0"} 1`,
		`redis_commands_total{cmd="fcall"} 1`, `redis_key_size{db="db0",key="key"} 5`, "redis_config_maxclients …", "redis_slowlog_length …",
		`redis_latency_spike_duration_seconds{event_name="command"} …`, `redis_latency_percentiles_usec_count{cmd="fcall"} 1`)
}

// BenchmarkScrape is a server with a thousand functions that have all been called.
func BenchmarkScrape(b *testing.B) {
	addr := freeAddr(b)
	conn := enginetest.Start(b, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}, Settings: map[string]string{"metrics-addr": addr}}).Dial(b)
	conn.Expect(`"many"`, "FUNCTION", "LOAD", "#!lua name=many\nfor i = 1, 1000 do redis.register_function('f' .. i, function() end) end")
	for i := range 1000 {
		conn.Expect("nil", "FCALL", fmt.Sprint("f", i+1), "0")
	}
	for b.Loop() {
		scrape(b, addr)
	}
}
