package bitmapcmd

import (
	"crypto/subtle"
	"encoding/binary"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
)

// operator folds an operand into a result, which is at least as long. A shorter
// operand counts as padded with zeros.
type operator func(result, operand []byte)

func and(result, operand []byte) {
	clear(result[len(operand):])
	fold(result, operand, func(a, b uint64) uint64 { return a & b })
}

func or(result, operand []byte) { fold(result, operand, func(a, b uint64) uint64 { return a | b }) }

func xor(result, operand []byte) { subtle.XORBytes(result, result, operand) }

func not(result, operand []byte) { fold(result, operand, func(_, b uint64) uint64 { return ^b }) }

func fold(result, operand []byte, combine func(a, b uint64) uint64) {
	words := len(operand) &^ 7
	for i := 0; i < words; i += 8 {
		word := result[i : i+8]
		binary.LittleEndian.PutUint64(word, combine(binary.LittleEndian.Uint64(word), binary.LittleEndian.Uint64(operand[i:i+8])))
	}
	for i := words; i < len(operand); i++ {
		result[i] = byte(combine(uint64(result[i]), uint64(operand[i])))
	}
}

// parseOperator returns what to do with the first operand, and with the others.
func parseOperator(name []byte, operands int) (first, others operator, err error) {
	first = func(result, operand []byte) { copy(result, operand) }
	switch {
	case engine.Is(name, "and"):
		return first, and, nil
	case engine.Is(name, "or"):
		return first, or, nil
	case engine.Is(name, "xor"):
		return first, xor, nil
	case !engine.Is(name, "not"):
		return nil, nil, arg.ErrSyntax
	case operands != 1:
		return nil, nil, resp.Error("ERR BITOP NOT must be called with a single source key.")
	default:
		return not, nil, nil
	}
}

func bitop(c *engine.Call) error {
	first, others, err := parseOperator(c.Args[1], len(c.Args[3:]))
	if err != nil {
		return err
	}
	const usualOperands = 8
	operands, longest := make([][]byte, 0, usualOperands), 0
	for _, key := range c.Args[3:] {
		s, err := c.DB.String(key)
		if err != nil {
			return err
		}
		operands, longest = append(operands, s.Bytes()), max(longest, len(s.Bytes()))
	}
	target := c.DB.Open(c.Args[2])
	if longest == 0 {
		if target.Delete() {
			c.Notify(pubsub.Generic, "del", c.Args[2])
		}
		return c.Int(0)
	}
	result := target.NewString(longest) // the target may be an operand too
	first(result, operands[0])
	for _, operand := range operands[1:] {
		others(result, operand)
	}
	if target.ExpireAt() != 0 {
		target.SetExpiry(0)
	}
	c.Notify(pubsub.String, "set", c.Args[2])
	return c.Int(longest)
}
