// Package bitmapcmd is the commands that treat a string as an array of bits. Bit
// zero is the most significant bit of the first byte.
package bitmapcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "bitmap", Category: acl.Bitmap, Commands: []engine.Command{
	{Name: "setbit", Arity: 4, Flags: row.Grow, Keys: row.Updates, Run: setbit, Summary: "Sets or clears a bit, and gives its old value."},
	{Name: "getbit", Arity: 3, Flags: row.Read | row.Fast, Keys: row.Reads, Run: getbit, Summary: "Gives a bit."},
	{Name: "bitcount", Arity: -2, Flags: row.Read, Keys: row.Reads, Run: bitcount, Summary: "Counts the bits that are set."},
	{Name: "bitpos", Arity: -3, Flags: row.Read, Keys: row.Reads, Run: bitpos, Summary: "Finds the first bit that is set, or clear."},
	{Name: "bitop", Arity: -4, Flags: row.Grow, Keys: bitopKeys, Run: bitop, Summary: "Combines strings bit by bit, and stores the result."},
	{Name: "bitfield", Arity: -2, Flags: row.Grow, Keys: bitfieldKeys, Run: bitfield, Summary: "Reads, sets and adds to integers of any width."},
	{Name: "bitfield_ro", Arity: -2, Flags: row.Read | row.Fast, Keys: row.Reads, Run: bitfield, Summary: "Reads integers of any width."},
}}

var bitopKeys = engine.KeyAt(2, engine.Writes).And(engine.KeyRange(3, -1, 1, engine.Reads))

// parseOffset reads an offset in units of width bits, and returns it in bits. It
// must lie within the largest string.
func parseOffset(c *engine.Call, text []byte, width int) (int, error) {
	const errOffset resp.Error = "ERR bit offset is not an integer or out of range"
	offset, err := arg.IntOr(text, 0, errOffset)
	if offset > (c.MaxStringLen()*8-1)/width {
		return 0, errOffset
	}
	return offset * width, err
}

func mask(offset int) byte { return 0x80 >> (offset % 8) }

// isSet reports whether a bit is set. Those past the end are clear.
func isSet(data []byte, offset int) bool {
	return offset/8 < len(data) && data[offset/8]&mask(offset) != 0
}

func getbit(c *engine.Call) error {
	offset, err := parseOffset(c, c.Args[2], 1)
	if err != nil {
		return err
	}
	s, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	return c.Flag(isSet(s.Bytes(), offset))
}

func setbit(c *engine.Call) error {
	offset, err := parseOffset(c, c.Args[2], 1)
	if err != nil {
		return err
	}
	set := string(c.Args[3]) == "1"
	if !set && string(c.Args[3]) != "0" {
		return resp.Error("ERR bit is not an integer or out of range")
	}
	s, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	data := s.Bytes()
	was := isSet(data, offset)
	if was != set || offset/8 >= len(data) {
		if edited := s.Edit(offset/8, 1); was != set {
			edited[0] ^= mask(offset)
		}
		c.Notify(pubsub.String, "setbit", c.Args[1])
	}
	return c.Flag(was)
}
