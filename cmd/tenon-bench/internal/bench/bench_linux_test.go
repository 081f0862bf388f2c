package bench_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/bench"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

func run(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	cmd := bench.Command()
	cmd.SetOut(&out)
	cmd.SetErr(new(strings.Builder))
	if args[0] != "operations" {
		args = append([]string{"--rounds", "1", "--round", "5ms"}, args...)
	}
	cmd.SetArgs(append([]string{"--source", "../../../..", "--connections", "2"}, args...))
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

// compare runs Tenon beside Valkey.
func compare(t *testing.T, args ...string) string {
	t.Helper()
	out, err := run(t, append(args, "--valkey", enginetest.Need(t, enginetest.Valkey), "--tenon", wasmtest.Binary(t))...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func expectRows(t *testing.T, out, pattern string, atLeast int) {
	t.Helper()
	row := regexp.MustCompile("(?m)^" + pattern + "$")
	if got, want := len(row.FindAllString(out, -1)), strings.Count(out, "\n")-2; got != want || got < atLeast {
		t.Errorf("%d of %d rows are whole:\n%s", got, want, out)
	}
}

const callRow = `\| \S+ +\| +[12] × (1|32) \| +[\d.]+× \|( +[\d.]+ \|){6}`

func TestTableHasARowOfFiguresForEachWorkloadAndPipeline(t *testing.T) {
	expectRows(t, compare(t, "--run", "^(hash|stream)/.*/10/direct|^go/edit_distance|^big/(EVAL|.*/10K$)"), callRow, 14)
}

func TestTLSWithAReplicaAndIdleConnections(t *testing.T) {
	expectRows(t, compare(t, "--tls", "--replica", "--idle", "20", "--pin=false", "--run", "^list/LPUSH.*/10/direct|^big/GET/100KB"), callRow, 3)
}

func TestHeadlinesEndWithTheirMeanAndAreDrawn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	out := compare(t, "--headline", "--run", "^lua/[^e]", "--pipeline", "4", "--chart", path)
	var ratios []float64
	for _, match := range regexp.MustCompile(`([\d.]+)× `).FindAllStringSubmatch(out, -1) {
		ratio, _ := strconv.ParseFloat(match[1], 64)
		ratios = append(ratios, ratio)
	}
	if r := ratios; len(r) != 6 || math.Abs(math.Pow(r[0]*r[1]*r[2]*r[3]*r[4], 0.2)/r[5]-1) > 0.1 {
		t.Errorf("five rows should be followed by their mean:\n%s", out)
	}
	if svg, err := os.ReadFile(path); !strings.Contains(string(svg), ">Token bucket, Lua<") {
		t.Errorf("the chart lacks a row: %v\n%s", err, svg)
	}
}

func TestOperationsHaveAFigureForEachServer(t *testing.T) {
	out := compare(t, "operations", "--keys", "2000", "--many-keys", "3000", "--idle", "20", "--rest", "150ms", "--duration", "20ms", "--pipeline", "100",
		"--run", "^(memory|idle|sync|snapshot|latency)/|lua")
	expectRows(t, out, `\| \S+: [^|]+\| +([\d.]+×)? \|( +[\d.]+ \|){2}`, 15)
}

func TestMistakesAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		"no workload matches":       {"--run", "nothing"},
		"--run: error parsing":      {"--run", "("},
		"must be positive":          {"--pipeline", "0"},
		"--chart needs":             {"--chart", "chart.svg"},
		"--duration must be":        {"operations", "--keys", "0"},
		"must be a checkout":        {"--source", t.TempDir()},
		"starting Tenon: it exited": {"--tenon", "false"},
	} {
		if _, err := run(t, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", args, err, want)
		}
	}
}
