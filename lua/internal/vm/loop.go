package vm

// ForBounds makes numbers of a for loop's start, limit and step.
type ForBounds struct {
	site
	Base int
}

// Type implements Helper.
func (h *ForBounds) Type() Outcome {
	t, registers := h.running()
	for i, name := range [...]string{"initial value", "limit", "step"} {
		bound := &registers[h.Base+i]
		if _, ok := (*bound).(Number); ok {
			continue
		}
		f, ok := t.ToNumber(*bound)
		if !ok {
			t.Fault("'for' " + name + " must be a number")
		}
		*bound = t.Number(f)
	}
	return proceed
}

// Iteration is a step of a loop over ipairs or pairs. It counts its work, and sets the
// loop's variables or, at the end, skips the jump back to the body.
type Iteration struct {
	site
	// Base is the register of the iterator, which the table, the control variable and
	// the loop's own variables follow.
	Base      int
	Variables int
	Work      int
	// Items is true for ipairs.
	Items bool

	position int // where pairs last stopped
}

// Type implements Helper.
func (h *Iteration) Type() Outcome {
	t, registers := h.running()
	t.tick(h.Work)
	table, _ := AsTable(registers[h.Base+1])
	control := &registers[h.Base+2]
	var key, v Value
	if h.Items {
		i := int((*control).(Number)) + 1
		key, v = t.Int(i), table.GetInt(i)
	} else {
		key, v = t.EntryAfter(table, *control, &h.position)
	}
	if IsNil(v) {
		return skipNext
	}
	*control = key
	if t.set(h.Base+3, key); h.Variables > 1 {
		t.set(h.Base+4, v)
	}
	return proceed
}

// EntryAfter returns the entry that follows a key, or nils. The caller keeps position
// from one step to the next, which saves looking the key up.
func (t *Thread) EntryAfter(table *Table, previous Value, position *int) (key, v Value) {
	from, ok := table.after(t.Machine, previous, *position)
	if !ok {
		t.Raise(String("invalid key to 'next'"))
	}
	key, v, *position = table.Next(t.Machine, from)
	return key, v
}
