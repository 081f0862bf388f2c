package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/chart"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// callTable is the table of what a call costs. It keeps the ratios that it prints.
type callTable struct {
	*table
	peers []string
	rows  []callRow
}

type callRow struct {
	name     string
	pipeline int
	ratio    ratio
}

const meanName = "typical Lua, geometric mean"

func newCallTable(out io.Writer, programs []server.Program, workloads []workload.Workload) *callTable {
	headings := []string{"Workload", "Clients × pipeline", "Ratio"}
	var names []string
	for _, p := range programs {
		names, headings = append(names, p.Name), append(headings, p.Name+" µs", "calls/s", "p99 ms")
	}
	width := len(meanName)
	for _, w := range workloads {
		width = max(width, len(w.Name))
	}
	return &callTable{table: newTable(out, width, headings), peers: names[1:]}
}

// row prints each server's figures. Tenon's are the first.
func (t *callTable) row(name string, job load.Job, all []figures) {
	var costs []float64
	var cells []string
	for _, f := range all {
		costs = append(costs, f.microsPerCall())
		cells = append(cells, threeDigits(f.microsPerCall()), threeDigits(f.Throughput()), threeDigits(millis(f.Latency(0.99))))
	}
	r := callRow{name, job.Pipeline, ratioOf(costs)}
	t.rows = append(t.rows, r)
	t.print(append([]string{name, fmt.Sprintf("%d × %d", job.Connections, job.Pipeline), r.ratio.String()}, cells...)...)
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (t *callTable) failure(name string) { t.print(name, "", "failed") }

// mean prints the geometric mean of the typical scripts, if all of them have a ratio.
func (t *callTable) mean(pipeline int) {
	product := 1.0
	for _, name := range workload.Typical {
		i := slices.IndexFunc(t.rows, func(r callRow) bool { return r.name == name && r.pipeline == pipeline })
		if i < 0 || t.rows[i].ratio == 0 {
			return
		}
		product *= float64(t.rows[i].ratio)
	}
	t.print(meanName, fmt.Sprintf("× %d", pipeline), ratio(math.Pow(product, 1/float64(len(workload.Typical)))).String())
}

func (t *callTable) chart() []byte {
	pipeline := t.rows[0].pipeline
	mixed := slices.ContainsFunc(t.rows, func(r callRow) bool { return r.pipeline != pipeline })
	var bars []chart.Bar
	for _, r := range t.rows {
		label := workload.Label(r.name)
		if mixed {
			label += fmt.Sprintf(", pipeline %d", r.pipeline)
		}
		bars = append(bars, chart.Bar{Label: label, Ratio: float64(r.ratio)})
	}
	peer := t.peers[0]
	if len(t.peers) > 1 {
		peer = "the better of " + strings.Join(t.peers, " and ")
	}
	method := "Server CPU per call"
	if !mixed {
		method += fmt.Sprintf(", at pipeline %d", pipeline)
	}
	return chart.Draw("Tenon's speed beside "+peer, method+". Log scale. Go and Rust run against the peers' Lua.", bars)
}
