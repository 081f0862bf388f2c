package lua

import (
	"crypto/sha1"
	"encoding/hex"
	"log/slog"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/stdlib"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// tagged returns {tag = v}.
func tagged(m *vm.Machine, tag *vm.Key, v vm.Value) *vm.Table {
	table := m.NewTable(0, 1)
	table.SetKey(m, tag, v)
	return table
}

func errorTable(m *vm.Machine, text string) *vm.Table {
	return tagged(m, stdlib.ErrField, m.String(text))
}

// serverError returns the table of an error that a command or function replied.
func serverError(m *vm.Machine, text string) *vm.Table {
	table := errorTable(m, text)
	table.SetKey(m, counted, vm.True)
	return table
}

// raiseReply raises an error reply, as the redis table's functions do.
func raiseReply(t *vm.Thread, text string) { t.Raise(errorTable(t.Machine, text).Value()) }

const errReplyArgs = "ERR wrong number or type of arguments"

func errorReply(t *vm.Thread) int {
	text, ok := t.Arg(1).(vm.String)
	if !ok || t.Count() != 1 {
		return t.Return(errorTable(t.Machine, errReplyArgs).Value())
	}
	code, message, hasCode := strings.Cut(strings.TrimPrefix(vm.CString(string(text)), "-"), " ")
	if !hasCode {
		code, message = "ERR", code
	}
	reply := t.OpenBuffer()
	reply.Add(code)
	reply.AddByte(' ')
	reply.Add(strings.Trim(message, "\r\n"))
	return t.Return(tagged(t.Machine, stdlib.ErrField, reply.Close()).Value())
}

func statusReply(t *vm.Thread) int {
	if _, ok := t.Arg(1).(vm.String); !ok || t.Count() != 1 {
		return t.Return(errorTable(t.Machine, errReplyArgs).Value())
	}
	return t.Return(tagged(t.Machine, okField, t.Arg(1)).Value())
}

func sha1Hex(t *vm.Thread) int {
	if t.Count() != 1 {
		raiseReply(t, "ERR wrong number of arguments")
	}
	text, _ := t.ToString(t.Arg(1))
	hash := sha1.New()
	for piece := range slices.Chunk(vm.ViewBytes(text), 64<<10) {
		t.Work(2 * len(piece))
		hash.Write(piece)
	}
	var sum [sha1.Size]byte
	var digits [2 * sha1.Size]byte
	t.Work(200)
	return t.Return(t.Bytes(hex.AppendEncode(digits[:0], hash.Sum(sum[:0]))))
}

// logLevels is indexed by the constants LOG_DEBUG to LOG_WARNING.
var logLevels = [...]slog.Level{slog.LevelDebug, slog.LevelDebug + 2, slog.LevelInfo, slog.LevelWarn}

// maxLogLine is the length at which a line is cut.
const maxLogLine = 64 << 10

func logLine(t *vm.Thread) int {
	if t.Count() < 2 {
		raiseReply(t, "ERR server.log() requires two arguments or more.")
	}
	f, ok := t.ToNumber(t.Arg(1))
	if !ok {
		raiseReply(t, "ERR First argument must be a number (log level).")
	}
	level := int(number.Int32(f))
	if level < 0 || level >= len(logLevels) {
		raiseReply(t, "ERR Invalid log level.")
	}
	var line strings.Builder
	for i, arg := range t.Args()[1:] {
		if text, ok := t.ToString(arg); ok && line.Len() < maxLogLine {
			if i > 0 {
				line.WriteByte(' ')
			}
			line.WriteString(text[:min(len(text), maxLogLine-line.Len())])
		}
	}
	activationOf(t).call.Log(logLevels[level], line.String())
	t.Work(10_000 + 10*line.Len())
	return 0
}

// onlyInteger returns the argument of a function that takes one integer.
func onlyInteger(t *vm.Thread, function string) int32 {
	if t.Count() != 1 {
		raiseReply(t, "ERR server."+function+"() requires one argument.")
	}
	f, _ := t.ToNumber(t.Arg(1))
	return number.Int32(f)
}

func setProtocol(t *vm.Thread) int {
	version := onlyInteger(t, "setresp")
	if version != int32(resp.RESP2) && version != int32(resp.RESP3) {
		raiseReply(t, "ERR RESP version must be 2 or 3.")
	}
	activationOf(t).reply.protocol = resp.Protocol(version)
	return 0
}

// The bits of redis.set_repl's argument.
const (
	replAOF     = 1
	replReplica = 2
	replAll     = replAOF | replReplica
)

func setPropagation(t *vm.Thread) int {
	to := onlyInteger(t, "set_repl")
	if to&^replAll != 0 {
		raiseReply(t, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	activationOf(t).call.Replicate(to&replReplica != 0)
	return 0
}
