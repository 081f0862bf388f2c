package stdlib

import "github.com/tenon-server/tenon/lua/internal/vm"

var coroutineFunctions = map[string]vm.Native{
	"create":  func(t *vm.Thread) int { return t.Return(newCoroutine(t)) },
	"resume":  resume,
	"running": running,
	"status":  func(t *vm.Thread) int { return t.ReturnString(string(coroutineArg(t).Status())) },
	"wrap":    wrap,
}

func newCoroutine(t *vm.Thread) *vm.Thread {
	body, ok := t.Arg(1).(*vm.Function)
	t.ArgCheck(ok && !body.IsG, 1, "Lua function expected")
	return t.NewCoroutine(body)
}

func coroutineArg(t *vm.Thread) *vm.Thread {
	co, ok := t.Arg(1).(*vm.Thread)
	t.ArgCheck(ok, 1, "coroutine expected")
	return co
}

func running(t *vm.Thread) int {
	if t.InCoroutine() {
		return t.Return(t)
	}
	return t.Return(vm.Nil)
}

func tryResume(t, co *vm.Thread, args int) *vm.Failure {
	if status := co.Status(); status != vm.Suspended {
		return &vm.Failure{Value: vm.String("cannot resume " + status + " coroutine")}
	}
	return t.Resume(co, args)
}

func resume(t *vm.Thread) int {
	if failure := tryResume(t, coroutineArg(t), t.Count()-1); failure != nil {
		t.Push(vm.False)
		t.Push(failure.Value)
		return 2
	}
	t.Args()[0] = vm.True
	return t.Count()
}

func wrap(t *vm.Thread) int {
	co := newCoroutine(t)
	return t.Return(t.NewClosure(func(t *vm.Thread) int {
		if failure := tryResume(t, co, t.Count()); failure != nil {
			t.Raise(placed(t, 1, failure.Value))
		}
		return t.Count()
	}, co, vm.Nil))
}
