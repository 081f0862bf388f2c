package vm

// Call puts the constants and locals among a call's arguments in their places. If the
// function is written in Go, it also runs it, and skips the machine's own call, which
// is the next instruction.
type Call struct {
	site
	// Base is the function's register, and that of the first result.
	Base int
	// Direct is the function, if the compiler knows it. It is then not among Copies.
	Direct *Function
	Copies []Copy
	// Args and Results are counts, or All.
	Args, Results int
}

// Copy is a function or an argument that is not in its register yet.
type Copy struct {
	From Operand
	To   int
}

// Type implements Helper.
func (h *Call) Type() Outcome {
	t := h.realm.thread
	t.tick(0)
	caller, regs := t.layout.currentFrame, t.regs
	base := caller.LocalBase + h.Base
	if top := base + 1 + h.Args; h.Args != All && top != regs.top {
		t.setTop(top)
	}
	registers := regs.array[caller.LocalBase:]
	for _, c := range h.Copies {
		registers[c.To] = c.From.in(registers)
	}
	fn := h.Direct
	if fn == nil {
		if fn = Direct(registers[h.Base]); fn == nil {
			return proceed
		}
	}

	callee := &t.natives[t.depth]
	callee.Fn, callee.Parent, callee.LocalBase, callee.NRet = fn, caller, base+1, h.Results
	t.layout.currentFrame = callee
	count := nativeOf(fn)(t)
	t.layout.currentFrame = caller
	switch {
	case h.Results == 0:
		t.truncate(base)
	case count == 1 && h.Results <= 1: // one, or All
		regs.array[base] = regs.array[regs.top-1]
		t.truncate(base + 1)
	default:
		t.moveResults(base, count, h.Results)
	}
	return skipNext
}

// Direct returns v if it is a function that a Call runs by itself, or else nil.
func Direct(v Value) *Function {
	if fn, ok := v.(*Function); ok && fn.IsG && fn != Yield {
		return fn
	}
	return nil
}

// moveResults puts the last count values at base, cut or padded to the number wanted.
func (t *Thread) moveResults(base, count, wanted int) {
	if wanted == All {
		wanted = count
	}
	regs := t.regs
	count, first := min(count, wanted), regs.top-count
	for i := range count {
		regs.array[base+i] = regs.array[first+i]
	}
	t.truncate(base + count)
	for range wanted - count {
		t.Push(Nil)
	}
}

// ArgTable is the function that makes the table "arg" of a vararg function.
var ArgTable = NewFunction(func(t *Thread) int {
	count := t.Count()
	table := t.NewTable(count, 1)
	copy(table.array, t.Args())
	table.Set(t.Machine, String("n"), t.Int(count))
	return t.Return(table.Value())
})
