package stdlib

import (
	"github.com/tenon-server/tenon/lua/internal/compile"
	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

func loadString(t *vm.Thread) int {
	source := t.StringArg(1)
	return loadText(t, source, t.OptionalString(2, source))
}

func load(t *vm.Thread) int {
	name := t.OptionalString(2, "=(load)")
	t.FunctionArg(1)
	t.Push(readPieces)
	t.Push(t.Arg(1))
	if failure := t.Try(1, 1); failure != nil {
		t.Push(vm.Nil)
		t.Push(failure.Value)
		return 2
	}
	return loadText(t, t.StringArg(t.Count()), name)
}

// readPieces joins what a function returns, up to nil or an empty string.
var readPieces = vm.NewFunction(func(t *vm.Thread) int {
	source := t.OpenBuffer()
	for {
		v := t.Apply(t.Arg(1))
		piece, ok := t.ToString(v)
		if !ok && !vm.IsNil(v) {
			t.Raise(vm.String(t.Where(2) + "reader function must return a string"))
		}
		if piece == "" {
			return t.Return(source.Close())
		}
		source.Add(piece)
	}
})

func loadText(t *vm.Thread, source, name string) int {
	const bytesPerToken = 64 // of the tree, or of the code
	t.Pin()
	t.Reserve(len(source))
	result, err := compile.Compile(source, compile.Options{
		Options: syntax.Options{Line: 1, Progress: func() { t.Reserve(bytesPerToken * syntax.ProgressTokens) }},
		Source:  name,
		Realm:   t.Realm,
		Globals: t.Realm.Globals,
	})
	t.Unpin()
	if err != nil {
		t.Push(vm.Nil)
		t.ReturnString(err.Error())
		return 2
	}
	t.Push(result.Main)
	t.Reserve(result.Size)
	return 1
}
