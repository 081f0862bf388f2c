package stdlib

import "github.com/tenon-server/tenon/lua/internal/vm"

// ErrField is the key that makes a table an error reply.
var ErrField = vm.NewKey("err")

func assert(t *vm.Thread) int {
	if !vm.Truthy(t.AnyArg(1)) {
		t.Raise(placed(t, 1, vm.String(vm.CString(t.OptionalString(2, "assertion failed!")))))
	}
	return t.Count()
}

func raise(t *vm.Thread) int {
	v := t.Arg(1)
	if level := t.OptionalInt(2, 1); level > 0 {
		v = placed(t, level, v)
	}
	t.Raise(v)
	return 0
}

// placed puts the position of a level in front of a message. Any other value of
// an error stays as it is.
func placed(t *vm.Thread, level int, v vm.Value) vm.Value {
	message, ok := t.ToString(v)
	if !ok {
		return v
	}
	text := t.OpenBuffer()
	text.Add(t.Where(level))
	text.Add(message)
	return text.Close()
}

// pcall is Redis's, which gives an error reply as its text. After any other
// table it returns that table's err field too, as Redis does.
func pcall(t *vm.Thread) int {
	if t.Count() == 0 {
		t.Push(vm.Nil)
	}
	t.Prepend(vm.True)
	failure := t.Try(t.Count()-2, vm.All)
	if failure == nil {
		return t.Count()
	}
	v := failure.Value
	t.Args()[0] = vm.False
	t.Push(v)
	if _, ok := vm.AsTable(v); ok {
		switch text := t.Index(v, vm.String("err")); text.(type) {
		case vm.String, vm.Number:
			t.Args()[1] = text
		default:
			t.Push(text)
		}
	}
	return t.Count()
}

// xpcall runs the handler once the stack is unwound. Without the debug library,
// it has no way to look at the frames that failed.
func xpcall(t *vm.Thread) int {
	handler := t.AnyArg(2)
	t.SetCount(2)
	t.Push(vm.True)
	t.Push(t.Arg(1))
	failure := t.Try(0, vm.All)
	if failure == nil {
		return t.Count() - 2
	}
	t.Push(vm.False)
	if _, ok := handler.(*vm.Function); ok {
		const attempts = 200 // an error in the handler goes to the handler
		for range attempts {
			t.Push(handler)
			t.Push(failure.Value)
			if failure = t.Try(1, 1); failure == nil {
				return 2
			}
		}
	}
	t.Push(vm.String("error in error handling"))
	return 2
}
