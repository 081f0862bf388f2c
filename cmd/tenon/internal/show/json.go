package show

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
)

// JSON writes a value on one line.
func JSON(w io.Writer, value any) error {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() { // JSON itself lets DEL and the C1 controls through
		if r == '\n' || strconv.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Plain turns a reply, as go-redis reads it, into what JSON can hold.
func Plain(reply any) any {
	switch reply := reply.(type) {
	case error:
		return map[string]string{"error": reply.Error()}
	case float64:
		if math.IsInf(reply, 0) || math.IsNaN(reply) {
			return fmt.Sprint(reply)
		}
	case []any:
		items := make([]any, len(reply))
		for i, item := range reply {
			items[i] = Plain(item)
		}
		return items
	case map[any]any:
		entries := make(map[string]any, len(reply))
		for key, value := range reply {
			entries[fmt.Sprint(key)] = Plain(value)
		}
		return entries
	}
	return reply
}
