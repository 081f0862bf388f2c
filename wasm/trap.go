package wasm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/sys"

	"github.com/tenon-server/tenon/wasm/internal/meter"
)

// describeTrap says in one line how a guest's code ended, as the predicate of a
// sentence. A language's own runtime gives its reason only on stderr, so
// lastWords, from there, is better than the trap when there are any.
func describeTrap(cause error, lastWords string) string {
	if exit, ok := errors.AsType[*sys.ExitError](cause); ok {
		if lastWords != "" {
			return fmt.Sprintf("exited with status %d: %s", exit.ExitCode(), lastWords)
		}
		return fmt.Sprintf("exited with status %d", exit.ExitCode())
	}
	if isFatal(lastWords) {
		return "crashed: " + lastWords
	}
	kind, trace, _ := strings.Cut(cause.Error(), "\nwasm stack trace:\n")
	kind = strings.TrimSuffix(strings.Replace(kind, "wasm error: ", "", 1), " (recovered by wazero)")
	if frames := framesOf(trace); len(frames) > 0 {
		kind += ", in " + strings.Join(frames, " < ")
	}
	if lastWords != "" {
		kind += ", after printing: " + lastWords
	}
	return "trapped: " + kind
}

// framesOf returns the innermost few functions of a wazero stack trace.
func framesOf(trace string) (frames []string) {
	const shown = 5
	for line := range strings.Lines(trace) {
		end := strings.LastIndexByte(strings.TrimSuffix(strings.Split(line, ") (")[0], "\n"), '(')
		if !strings.HasPrefix(line, "\t") || end < 0 || len(frames) == shown {
			break
		}
		name := demangle(strings.TrimLeft(line[:end], "\t."))
		if !strings.HasPrefix(name, meter.HostModule) {
			frames = slices.Compact(append(frames, fmt.Sprintf("%.200s", name)))
		}
	}
	return frames
}

// demangle turns a Rust symbol such as _ZN5fuzzy4walk17h0123456789abcdefE into
// its path. Any other name is returned as it is.
func demangle(symbol string) string {
	rest, ok := strings.CutPrefix(symbol, "_ZN")
	var path []string
	for ok && !strings.HasPrefix(rest, "17h") {
		var length int
		_, err := fmt.Sscanf(rest, "%d", &length)
		rest = strings.TrimLeft(rest, "0123456789")
		if ok = err == nil && 0 < length && length <= len(rest); ok {
			path, rest = append(path, rest[:length]), rest[length:]
		}
	}
	if !ok {
		return symbol
	}
	return rustEscapes.Replace(strings.Join(path, "::"))
}

var rustEscapes = strings.NewReplacer("_$LT$", "<", "$LT$", "<", "$GT$", ">", "$u20$", " ", "$RF$", "&", "$C$", ",",
	"_$u7b$", "{", "$u7b$", "{", "$u7d$", "}", "..", "::")
