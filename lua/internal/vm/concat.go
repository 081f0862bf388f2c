package vm

import "github.com/tenon-server/tenon/lua/internal/number"

// Concat is Target = Parts[0] .. Parts[1] .. and so on.
type Concat struct {
	site
	Target int
	Parts  []Operand
}

// Type implements Helper.
func (h *Concat) Type() Outcome {
	t, registers := h.running()
	text := t.scratch[:0] // most results are short, and made of strings and numbers
	for i := range h.Parts {
		part, room := h.Parts[i].in(registers), cap(text)-len(text)
		if s, ok := part.(String); ok && len(s) <= room {
			text = append(text, s...)
		} else if n, ok := part.(Number); ok && MaxNumberLength <= room {
			text = number.Append(text, float64(n))
		} else {
			return t.set(h.Target, h.joinAny(t, registers))
		}
	}
	return t.set(h.Target, t.Bytes(text))
}

// joinAny joins the parts from the right: each run of strings and numbers at once,
// and any other value through a metamethod.
func (h *Concat) joinAny(t *Thread, registers []Value) Value {
	bottom := t.regs.top
	for i := range h.Parts {
		t.Push(h.Parts[i].in(registers))
	}
	for t.regs.top > bottom+1 {
		parts := t.regs.array[bottom:t.regs.top]
		first, size := len(parts), 0
		for ; first > 0 && textLength(parts[first-1]) >= 0; first-- {
			size += textLength(parts[first-1])
		}
		var joined Value
		if len(parts)-first >= 2 {
			joined = t.join(parts[first:], size)
		} else {
			first = len(parts) - 2
			joined = t.concatObjects(parts[first], parts[first+1], first)
		}
		t.truncate(bottom + first)
		t.Push(joined)
	}
	return t.Pop()
}

// textLength returns a bound on the length of a string or number, or else -1.
func textLength(v Value) int {
	switch v := v.(type) {
	case String:
		return len(v)
	case Number:
		return MaxNumberLength
	}
	return -1
}

func (m *Machine) join(parts []Value, size int) Value {
	text := m.bytes(size)
	for _, part := range parts {
		if s, ok := part.(String); ok {
			text = m.appendString(text, string(s))
		} else {
			text = number.Append(text, float64(part.(Number)))
		}
	}
	return m.box(text)
}

func (t *Thread) concatObjects(a, b Value, operand int) Value {
	handler := t.eitherMetamethod(a, b, concatEvent)
	if IsNil(handler) {
		if textLength(a) >= 0 {
			t.typeError("concatenate", b, operand+1)
		}
		t.typeError("concatenate", a, operand)
	}
	return t.Apply(handler, a, b)
}
