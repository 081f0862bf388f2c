package arg

import (
	"bytes"

	"github.com/tenon-server/tenon/engine/resp"
)

// LooseFloat parses a double where Redis leaves that to C's strtod alone: white
// space may lead, and the empty string is zero.
func LooseFloat(text []byte) (float64, bool) {
	if f, ok := resp.ParseFloat(text); ok || len(text) == 0 {
		return f, true
	}
	return resp.ParseFloat(bytes.TrimLeft(text, " \t\n\v\f\r"))
}
