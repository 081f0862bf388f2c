package show

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Table is rows of cells. The first is the heading.
type Table [][]string

// Add adds a row.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	*t = append(*t, row)
}

// String aligns the columns, and passes each cell through Text.
func (t Table) String() string {
	var aligned, out strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range t {
		for _, cell := range row {
			fmt.Fprint(w, Text(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a Builder does not fail
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(&out, strings.TrimRight(line, " \n"))
	}
	return out.String()
}
