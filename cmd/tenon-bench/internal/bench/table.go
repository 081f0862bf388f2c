package bench

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// table prints Markdown a row at a time, aligned so that it reads in a terminal too.
// Its first column has the rows' names.
type table struct {
	out    io.Writer
	widths []int
}

func newTable(out io.Writer, nameWidth int, headings []string) *table {
	t := &table{out: out}
	rules := make([]string, len(headings))
	for i, heading := range headings {
		t.widths = append(t.widths, max(len([]rune(heading)), len("1000000")))
		rules[i] = strings.Repeat("-", t.widths[i]-1) + ":"
	}
	t.widths[0] = max(t.widths[0], nameWidth)
	rules[0] = strings.Repeat("-", t.widths[0])
	t.print(headings...)
	t.print(rules...)
	return t
}

// print leaves the cells that it is not given empty.
func (t *table) print(cells ...string) {
	cells = append(cells, make([]string, len(t.widths)-len(cells))...)
	fmt.Fprintf(t.out, "| %-*s |", t.widths[0], cells[0])
	for i := 1; i < len(cells); i++ {
		fmt.Fprintf(t.out, " %*s |", t.widths[i], cells[i])
	}
	fmt.Fprintln(t.out)
}

// ratio is the better peer's cost over Tenon's, which is the first. It is zero if
// there is nothing to compare.
type ratio float64

func ratioOf(costs []float64) ratio {
	if len(costs) < 2 || costs[0] == 0 {
		return 0
	}
	return ratio(slices.Min(costs[1:]) / costs[0])
}

func (r ratio) String() string {
	switch {
	case r == 0:
		return ""
	case r < 0.1:
		return threeDigits(float64(r)) + "×"
	}
	return fmt.Sprintf("%.2f×", float64(r))
}

// threeDigits rounds to three significant digits, and writes no exponent.
func threeDigits(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
