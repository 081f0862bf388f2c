package bench

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// table prints Markdown a row at a time, aligned so that it reads in a terminal too.
type table struct {
	out    io.Writer
	widths []int
}

func newTable(out io.Writer, servers []*server.Server, workloads []workload.Workload) *table {
	headings := []string{"Workload", "Clients × pipeline", "Ratio"}
	for _, s := range servers {
		headings = append(headings, s.Name+" µs", "calls/s", "p99 ms")
	}
	t := &table{out: out}
	rules := make([]string, len(headings))
	for i, heading := range headings {
		t.widths = append(t.widths, max(len([]rune(heading)), len("1000000")))
		rules[i] = strings.Repeat("-", t.widths[i]-1) + ":"
	}
	for _, w := range workloads {
		t.widths[0] = max(t.widths[0], len(w.Name))
	}
	rules[0] = strings.Repeat("-", t.widths[0])
	t.print(headings)
	t.print(rules)
	return t
}

func (t *table) print(cells []string) {
	fmt.Fprintf(t.out, "| %-*s |", t.widths[0], cells[0])
	for i := 1; i < len(cells); i++ {
		fmt.Fprintf(t.out, " %*s |", t.widths[i], cells[i])
	}
	fmt.Fprintln(t.out)
}

// row prints each server's figures. Tenon's are the first.
func (t *table) row(name string, job load.Job, all []figures) {
	ratio, best := "", math.Inf(1)
	for _, peer := range all[1:] {
		best = min(best, peer.microsPerCall())
		ratio = fmt.Sprintf("%.2f×", best/all[0].microsPerCall())
	}
	cells := []string{name, fmt.Sprintf("%d × %d", job.Connections, job.Pipeline), ratio}
	for _, f := range all {
		p99 := float64(f.Latency(0.99)) / float64(time.Millisecond)
		cells = append(cells, threeDigits(f.microsPerCall()), threeDigits(f.Throughput()), threeDigits(p99))
	}
	t.print(cells)
}

func (t *table) failure(name string) {
	cells := make([]string, len(t.widths))
	cells[0], cells[2] = name, "failed"
	t.print(cells)
}

// threeDigits rounds to three significant digits, and writes no exponent.
func threeDigits(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
