// Package collection holds the logic that the commands of several types share:
// scanning, drawing at random, popping, removing, combining and storing.
package collection

import (
	"strconv"
	"sync"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/glob"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Scan is a SCAN, HSCAN, SSCAN or ZSCAN in progress.
type Scan struct {
	Cursor uint64
	Count  int
	// Type is SCAN's TYPE option, or nil.
	Type []byte
	// Bare is set by NOVALUES and NOSCORES.
	Bare bool

	pattern glob.Pattern
	found   *[][]byte
}

// foundPool keeps the room for the results of small scans.
var foundPool = sync.Pool{New: func() any { return new([][]byte) }}

// maxPooled is the most items for which room is kept from one command to the next.
const maxPooled = 1024

// ParseCursor starts a scan.
func ParseCursor(text []byte) (Scan, error) {
	cursor, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil {
		return Scan{}, resp.Error("ERR invalid cursor")
	}
	return Scan{Cursor: cursor, Count: 10, pattern: glob.Everything, found: foundPool.Get().(*[][]byte)}, nil
}

// OpenScan starts a scan of the collection that is the command's key, which it opens.
// The options are not read if the key does not exist.
func OpenScan(c *engine.Call, kind store.Kind, key *store.Ref) (Scan, error) {
	scan, err := ParseCursor(c.Args[2])
	if err != nil {
		return scan, err
	}
	switch *key = c.DB.Open(c.Args[1]); key.Kind() {
	case store.KindNone:
		return scan, nil
	case kind:
		err = scan.ParseOptions(c, c.Args[3:])
		return scan, err
	default:
		return scan, store.ErrWrongType
	}
}

// ParseOptions reads what follows the cursor.
func (s *Scan) ParseOptions(c *engine.Call, options [][]byte) (err error) {
	for len(options) > 0 {
		option, hasValue, used := options[0], len(options) > 1, 2
		switch {
		case engine.Is(option, "count") && hasValue:
			if s.Count, err = arg.Int(options[1]); err == nil && s.Count < 1 {
				err = arg.ErrSyntax
			}
		case engine.Is(option, "match") && hasValue:
			s.pattern, err = glob.Compile(options[1])
		case engine.Is(option, "type") && hasValue && c.Command.Name == "scan":
			s.Type = options[1]
		case engine.Is(option, "novalues"):
			s.Bare, used, err = true, 1, onlyIn(c, "hscan", "ERR NOVALUES option can only be used in HSCAN")
		case engine.Is(option, "noscores"):
			s.Bare, used, err = true, 1, onlyIn(c, "zscan", "ERR NOSCORES option can only be used in ZSCAN")
		default:
			err = arg.ErrSyntax
		}
		if err != nil {
			return err
		}
		options = options[used:]
	}
	return nil
}

func onlyIn(c *engine.Call, name string, err resp.Error) error {
	if c.Command.Name != name {
		return err
	}
	return nil
}

// Add puts name in the reply if it matches the pattern, and reports whether it
// did. name must stay valid until Reply.
func (s *Scan) Add(name []byte) bool {
	if !s.pattern.Match(name) {
		return false
	}
	*s.found = append(*s.found, name)
	return true
}

// AddPair is Add for a name with a value.
func (s *Scan) AddPair(name, value []byte) {
	if s.Add(name) && !s.Bare {
		*s.found = append(*s.found, value)
	}
}

// Reply writes the next cursor and what was found. It ends the scan.
func (s *Scan) Reply(c *engine.Call, next uint64) error {
	c.Reply.Array(2)
	c.Reply.Bulk(strconv.AppendUint(c.Scratch(), next, 10))
	err := Reply(c, *s.found)
	if len(*s.found) <= maxPooled {
		*s.found = emptied(*s.found)
		foundPool.Put(s.found)
	}
	return err
}

// emptied returns a slice's room, which then refers to nothing.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// Reply writes an array of strings.
func Reply(c *engine.Call, items [][]byte) error {
	c.Reply.Array(len(items))
	for _, item := range items {
		c.Reply.Bulk(item)
	}
	return nil
}
