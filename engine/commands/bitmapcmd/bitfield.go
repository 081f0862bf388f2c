package bitmapcmd

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
)

// field is an integer in a string, most significant bit first. Every value that
// it can hold fits in an int64, because there is no unsigned field of 64 bits.
type field struct {
	offset, width int
	signed        bool
}

func parseField(c *engine.Call, kind, offset []byte) (f field, err error) {
	var width int64
	if len(kind) > 0 && (kind[0] == 'i' || kind[0] == 'u') {
		f.signed = kind[0] == 'i'
		width, _ = resp.ParseInt(kind[1:])
	}
	if width < 1 || width > 64 || width == 64 && !f.signed {
		return f, resp.Error("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	}
	f.width = int(width)
	if len(offset) > 0 && offset[0] == '#' {
		f.offset, err = parseOffset(c, offset[1:], f.width)
	} else {
		f.offset, err = parseOffset(c, offset, 1)
	}
	return f, err
}

// span returns the bytes that the field lies in, as a half-open range.
func (f field) span() (from, to int) { return f.offset / 8, (f.offset + f.width + 7) / 8 }

// narrow reads the top bits of a word as a value of the field.
func (f field) narrow(word uint64) int64 {
	if f.signed {
		return int64(word) >> (64 - f.width)
	}
	return int64(word >> (64 - f.width))
}

// get reads the field. Bits past the end of data are clear.
func (f field) get(data []byte) int64 {
	var raw [9]byte
	copy(raw[:], data[min(f.offset/8, len(data)):])
	skip := f.offset % 8
	return f.narrow(binary.BigEndian.Uint64(raw[:])<<skip | uint64(raw[8])>>(8-skip))
}

// flip inverts the field's bits that are set in difference. span is its bytes.
func (f field) flip(span []byte, difference int64) {
	var raw [9]byte
	word, skip := uint64(difference)<<(64-f.width), f.offset%8
	binary.BigEndian.PutUint64(raw[:], word>>skip)
	raw[8] = byte(word << (8 - skip))
	for i := range span {
		span[i] ^= raw[i]
	}
}

func (f field) limits() (least, most int64) {
	if f.signed {
		most = math.MaxInt64 >> (64 - f.width)
		return -most - 1, most
	}
	return 0, math.MaxInt64 >> (63 - f.width)
}

// overflow is what becomes of a value that does not fit its field.
type overflow uint8

const (
	wrap overflow = iota
	saturate
	fail
)

func parseOverflow(name []byte) (overflow, error) {
	for policy, word := range [...]string{wrap: "wrap", saturate: "sat", fail: "fail"} {
		if engine.Is(name, word) {
			return overflow(policy), nil
		}
	}
	return 0, resp.Error("ERR Invalid OVERFLOW type specified")
}

// bitfieldKeys needs only the right to read for a command that only gets.
var bitfieldKeys = engine.Keys{{First: 1, Last: 1, Step: 1, Access: engine.Updates, Narrow: func(args [][]byte) engine.Access {
	if slices.ContainsFunc(args[2:], func(word []byte) bool { return engine.Is(word, "set") || engine.Is(word, "incrby") }) {
		return engine.Updates
	}
	return engine.Reads
}}}

type verb uint8

const (
	get verb = iota
	set
	increment
)

// operation is one of BITFIELD's subcommands.
type operation struct {
	field
	verb     verb
	operand  int64
	overflow overflow
}

// result returns the field's new value, or false if it overflows and must fail.
func (op *operation) result(old int64) (int64, bool) {
	least, most := op.limits()
	if op.verb == set {
		old = 0
	}
	sum, err := arg.AddInts(old, op.operand)
	switch {
	case err == nil && least <= sum && sum <= most:
		return sum, true
	case op.overflow == wrap:
		return op.narrow(uint64(old+op.operand) << (64 - op.width)), true
	case op.operand > 0 || op.verb == set && !op.signed: // which reads its operand as unsigned
		return most, op.overflow == saturate
	default:
		return least, op.overflow == saturate
	}
}

// parseOperations appends BITFIELD's subcommands to ops.
func parseOperations(c *engine.Call, ops []operation) (_ []operation, err error) {
	var op operation // its policy for overflow carries on
	for args := c.Args[2:]; len(args) > 0; {
		switch name := args[0]; {
		case engine.Is(name, "get") && len(args) > 2:
			op.verb = get
		case engine.Is(name, "set") && len(args) > 3:
			op.verb = set
		case engine.Is(name, "incrby") && len(args) > 3:
			op.verb = increment
		case engine.Is(name, "overflow") && len(args) > 1:
			if op.overflow, err = parseOverflow(args[1]); err != nil {
				return nil, err
			}
			args = args[2:]
			continue
		default:
			return nil, arg.ErrSyntax
		}
		if op.field, err = parseField(c, args[1], args[2]); err != nil {
			return nil, err
		}
		if args = args[3:]; op.verb != get {
			operand, err := arg.Int(args[0])
			if err != nil {
				return nil, err
			}
			op.operand, args = int64(operand), args[1:]
		}
		ops = append(ops, op)
	}
	return ops, nil
}

func bitfield(c *engine.Call) error {
	const usualOperations = 8
	ops, err := parseOperations(c, make([]operation, 0, usualOperations))
	if err != nil {
		return err
	}
	length := 0 // that the writes need
	for _, op := range ops {
		if _, end := op.span(); op.verb != get {
			length = max(length, end)
		}
	}
	if length > 0 && c.Command.Flags.Has(engine.ReadOnly) {
		return resp.Error("ERR BITFIELD_RO only supports the GET subcommand")
	}
	s, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	grows, changed := length > len(s.Bytes()), false

	c.Reply.Array(len(ops))
	for _, op := range ops {
		old := op.get(s.Bytes())
		if op.verb == get {
			c.Reply.Int(old)
			continue
		}
		next, fits := op.result(old)
		switch {
		case !fits:
			c.Reply.Null()
		case op.verb == set:
			c.Reply.Int(old)
		default:
			c.Reply.Int(next)
		}
		if from, to := op.span(); fits && next != old {
			op.flip(s.Edit(from, to-from), old^next)
		}
		changed = changed || fits && (grows || next != old)
	}
	if length > len(s.Bytes()) { // even a write that fails, or changes nothing, extends the string
		s.Edit(length-1, 1)
	}
	if changed {
		c.Notify(pubsub.String, "setbit", c.Args[1])
	}
	return nil
}
