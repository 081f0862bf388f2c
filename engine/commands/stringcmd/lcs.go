package stringcmd

import (
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

type lcsOptions struct {
	length, indexes, withMatchLen bool
	minMatchLen                   int
}

func (o *lcsOptions) parse(args [][]byte) (err error) {
	for i := 0; i < len(args) && err == nil; i++ {
		switch word := args[i]; {
		case engine.Is(word, "len"):
			o.length = true
		case engine.Is(word, "idx"):
			o.indexes = true
		case engine.Is(word, "withmatchlen"):
			o.withMatchLen = true
		case engine.Is(word, "minmatchlen") && i+1 < len(args):
			i++
			o.minMatchLen, err = arg.Int(args[i])
		default:
			err = arg.ErrSyntax
		}
	}
	if err == nil && o.length && o.indexes {
		return resp.Error("ERR If you want both the length and indexes, please just use IDX.")
	}
	return err
}

func lcs(c *engine.Call) error {
	first, errFirst := c.DB.String(c.Args[1])
	second, errSecond := c.DB.String(c.Args[2])
	if errFirst != nil || errSecond != nil {
		return resp.Error("ERR The specified keys must contain string values")
	}
	var o lcsOptions
	if err := o.parse(c.Args[3:]); err != nil {
		return err
	}
	a, b := first.Bytes(), second.Bytes()
	if (len(a)+1)*(len(b)+1) > c.MaxStringLen()/4 {
		return resp.Error("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}
	runs, length := commonRuns(a, b)
	switch {
	case o.length:
		return c.Int(length)
	case o.indexes:
		replyRuns(c.Reply, runs, length, &o)
	default:
		common := make([]byte, length)
		for _, run := range runs {
			length -= run.length
			copy(common[length:], a[run.inA:][:run.length])
		}
		c.Reply.Bulk(common)
	}
	return nil
}

// run is a stretch of the subsequence that is unbroken in both strings.
type run struct{ inA, inB, length int }

// commonRuns returns a longest common subsequence, last run first. Among equally
// long ones it is the one that Redis picks.
func commonRuns(a, b []byte) (runs []run, length int) {
	// longest[i*width+j] is the answer for a[:i] and b[:j].
	width := len(b) + 1
	longest := make([]uint32, (len(a)+1)*width)
	for i := range a {
		above, row := longest[i*width:][:width], longest[(i+1)*width:][:width]
		for j := range b {
			if a[i] == b[j] {
				row[j+1] = above[j] + 1
			} else {
				row[j+1] = max(above[j+1], row[j])
			}
		}
	}
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch {
		case a[i-1] == b[j-1]:
			if n := len(runs); n == 0 || runs[n-1].inA != i || runs[n-1].inB != j {
				runs = append(runs, run{})
			}
			i, j = i-1, j-1
			runs[len(runs)-1] = run{i, j, runs[len(runs)-1].length + 1}
		case longest[(i-1)*width+j] > longest[i*width+j-1]:
			i--
		default:
			j--
		}
	}
	return runs, int(longest[len(longest)-1])
}

func replyRuns(reply resp.Writer, runs []run, length int, o *lcsOptions) {
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.length < o.minMatchLen })
	reply.Map(2)
	reply.BulkString("matches")
	reply.Array(len(runs))
	for _, run := range runs {
		if o.withMatchLen {
			reply.Array(3)
		} else {
			reply.Array(2)
		}
		for _, start := range []int{run.inA, run.inB} {
			reply.Array(2)
			reply.Int(int64(start))
			reply.Int(int64(start + run.length - 1))
		}
		if o.withMatchLen {
			reply.Int(int64(run.length))
		}
	}
	reply.BulkString("len")
	reply.Int(int64(length))
}
