package lua

import (
	"math"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

const (
	errNoCommand    resp.Error = "ERR Please specify at least one argument for this call"
	errArgumentType resp.Error = "ERR Command arguments must be strings or integers"
	errLoading      resp.Error = "ERR Commands cannot run while a library loads: call them from a function"
	errFunctionArgs resp.Error = "ERR redis.fcall takes a function's name, a table of keys and a table of arguments"
)

// counted marks the table of an error that came from the server, as in Redis.
var counted = vm.NewKey("ignore_error_stats_update")

// request runs what the running function's arguments ask for, and returns the
// reply, or else an error's table.
type request func(t *vm.Thread, a *activation) (reply vm.Value, ok bool)

// raising returns the form of a request that raises an error, such as redis.call.
func raising(run request) vm.Native {
	return func(t *vm.Thread) int {
		reply, ok := run(t, activationOf(t))
		if !ok {
			t.Raise(reply)
		}
		return returnReply(t, reply)
	}
}

// returning returns the form that returns it, such as redis.pcall.
func returning(run request) vm.Native {
	return func(t *vm.Thread) int {
		reply, _ := run(t, activationOf(t))
		return returnReply(t, reply)
	}
}

func returnReply(t *vm.Thread, reply vm.Value) int {
	t.Push(reply)
	t.Reserve(0) // the limit was suspended while the reply was built
	return 1
}

func command(t *vm.Thread, a *activation) (vm.Value, bool) {
	if err := a.readCommand(t); err != nil {
		return errorTable(t.Machine, err.Error()).Value(), false
	}
	a.reply.begin(t.Discarded())
	return a.finish(t, a.call.Command(a.args, &a.reply))
}

// callFunction is redis.fcall(name, keys, args). Either table may be left out.
func callFunction(t *vm.Thread, a *activation) (vm.Value, bool) {
	keys, err := a.readFunctionCall(t)
	if err != nil {
		return errorTable(t.Machine, err.Error()).Value(), false
	}
	t.Lend(func() {
		a.reply.begin(t.Discarded())
		err = a.call.FCall(a.args[0], a.args[1:1+keys], a.args[1+keys:], &a.reply)
	})
	return a.finish(t, err)
}

// finish turns the outcome of a request into a value, or unwinds a stopped call.
func (a *activation) finish(t *vm.Thread, err error) (vm.Value, bool) {
	a.releaseArgs()
	reply, fits := a.reply.end()
	t.Check(a.call.Stopped())
	if !fits {
		t.Exhaust()
	}
	if err != nil {
		return serverError(t.Machine, err.Error()).Value(), false
	}
	return reply, true
}

func (a *activation) readCommand(t *vm.Thread) error {
	if t.Count() == 0 {
		return errNoCommand
	}
	return a.readArgs(t.Args())
}

// readFunctionCall reads a name, keys and arguments, and returns the number of keys.
func (a *activation) readFunctionCall(t *vm.Thread) (keys int, err error) {
	name, ok := t.Arg(1).(vm.String)
	if !ok || t.Count() > 3 {
		return 0, errFunctionArgs
	}
	values := []vm.Value{name}
	for arg := 2; arg <= 3; arg++ {
		keys = len(values) - 1
		list, ok := vm.AsTable(t.Arg(arg))
		if !ok && !vm.IsNil(t.Arg(arg)) {
			return 0, errFunctionArgs
		}
		for i := 1; ok && !vm.IsNil(list.GetInt(i)); i++ {
			t.Work(100)
			values = append(values, list.GetInt(i))
		}
	}
	return keys, a.readArgs(values)
}

// readArgs makes values the activation's arguments. Strings are not copied.
func (a *activation) readArgs(values []vm.Value) error {
	if a.loading != nil {
		return errLoading
	}
	for _, v := range values {
		switch v := v.(type) {
		case vm.String:
			a.args = append(a.args, vm.ViewBytes(string(v)))
		case vm.Number:
			start := len(a.numbers)
			a.numbers = appendArgument(a.numbers, float64(v))
			a.args = append(a.args, a.numbers[start:len(a.numbers):len(a.numbers)])
		default:
			a.releaseArgs()
			return errArgumentType
		}
	}
	return nil
}

func (a *activation) releaseArgs() {
	const kept = 8 << 10
	clear(a.args)
	if a.args, a.numbers = a.args[:0], a.numbers[:0]; cap(a.args) > kept {
		a.args, a.numbers = nil, nil
	}
}

// appendArgument spells a number with all its digits, where tostring keeps 14.
func appendArgument(dst []byte, f float64) []byte {
	switch {
	case f == 0: // of either sign
		return append(dst, '0')
	case math.IsNaN(f) && math.Signbit(f):
		return append(dst, "-nan"...)
	}
	return resp.AppendFloat(dst, f)
}

func checkCommand(t *vm.Thread) int {
	a := activationOf(t)
	if err := a.readCommand(t); err != nil {
		raiseReply(t, err.Error())
	}
	permitted, err := a.call.Permits(a.args)
	if a.releaseArgs(); err != nil {
		raiseReply(t, err.Error())
	}
	return t.Return(vm.Bool(permitted))
}
