// Package show spells things for a terminal. Text that comes from a server is a
// stranger's, so all of it passes through here, and no control character survives.
package show

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Text returns text on one line, with whatever is not printable escaped as in Go.
func Text(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if !strconv.IsGraphic(r) || !utf8.ValidString(char) {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		out.WriteString(char)
		text = text[size:]
	}
	return out.String()
}

// Lines is Text for a message of several lines.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Text(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

// Reply spells a reply, as go-redis reads it, on one line. A map is in order of key.
func Reply(reply any) string {
	switch reply := reply.(type) {
	case nil:
		return "nil"
	case string:
		return strconv.QuoteToGraphic(reply)
	case error:
		return "(error) " + Text(reply.Error())
	case []any:
		items := make([]string, len(reply))
		for i, item := range reply {
			items[i] = Reply(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[any]any:
		var entries []string
		for key, value := range reply {
			entries = append(entries, Reply(key)+": "+Reply(value))
		}
		slices.Sort(entries)
		return "{" + strings.Join(entries, ", ") + "}"
	default:
		return fmt.Sprint(reply)
	}
}

// Size spells a number of bytes.
func Size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	default:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
}

// Duration spells a duration with three digits.
func Duration(d time.Duration) string {
	unit := time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
