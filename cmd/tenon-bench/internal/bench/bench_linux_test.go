package bench_test

import (
	"regexp"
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
	cmd.SetArgs(append([]string{"--source", "../../../..", "--rounds", "1", "--round", "5ms", "--connections", "2"}, args...))
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestTableHasARowOfFiguresForEachWorkloadAndPipeline(t *testing.T) {
	out, err := run(t, "--valkey", enginetest.Need(t, enginetest.Valkey), "--tenon", wasmtest.Binary(t), "--run", "^(hash|stream)/.*/10/direct|^go/edit_distance")
	if err != nil {
		t.Fatal(err)
	}
	row := regexp.MustCompile(`(?m)^\| \S+ +\| +[12] × (1|32) \| +[\d.]+× \|( +[\d.]+ \|){6}$`)
	if got, want := len(row.FindAllString(out, -1)), strings.Count(out, "\n")-2; got != want || got < 10 {
		t.Errorf("%d of %d rows are whole:\n%s", got, want, out)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		"no workload matches":       {"--run", "nothing"},
		"--run: error parsing":      {"--run", "("},
		"must be positive":          {"--pipeline", "0"},
		"must be a checkout":        {"--source", t.TempDir()},
		"starting Tenon: it exited": {"--tenon", "false"},
	} {
		if _, err := run(t, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", args, err, want)
		}
	}
}
