package wasm

import (
	"bytes"
	"log/slog"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/tenon-server/tenon/wasm/internal/abi"
)

// system configures the instance's WASI: real clocks and randomness, a sleep
// that can be killed, and output to the log. It has no files, sockets, arguments
// or environment.
func (in *instance) system() wazero.ModuleConfig {
	return wazero.NewModuleConfig().
		WithName("").
		WithStartFunctions().
		WithSysWalltime().
		WithSysNanotime().
		WithNanosleep(func(ns int64) { abortIf(in.call.Sleep(time.Duration(ns))) }).
		WithOsyield(in.poll).
		WithRandSource(randomSource{in}).
		WithStdout(&in.stdout).
		WithStderr(&in.stderr)
}

type randomSource struct{ owner *instance }

func (r randomSource) Read(bytes []byte) (int, error) {
	r.owner.fillRandom(bytes)
	return len(bytes), nil
}

// output sends the lines of a guest's stdout or stderr to the log.
type output struct {
	owner *instance
	line  []byte
	// lastWords is this call's line most likely to explain a crash.
	lastWords string
}

func (o *output) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		piece := rest[:min(len(rest), abi.MaxText-len(o.line))]
		line, _, ended := bytes.Cut(piece, []byte("\n"))
		o.line, rest = append(o.line, line...), rest[len(line):]
		if ended {
			rest = rest[1:]
		}
		if ended || len(o.line) == abi.MaxText {
			o.flush()
		}
		o.owner.poll()
	}
	return len(data), nil
}

func (o *output) flush() {
	if len(o.line) == 0 {
		return
	}
	line, level := string(o.line), slog.LevelInfo
	if o == &o.owner.stderr {
		level = slog.LevelWarn
	}
	o.owner.call.Log(level, line)
	if !isFatal(o.lastWords) {
		o.lastWords = line
	}
	o.line = o.line[:0]
}

// reset ends a call.
func (o *output) reset() {
	o.flush()
	o.lastWords = ""
}

// isFatal recognizes the line with which Go's runtime starts a crash report.
func isFatal(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}
