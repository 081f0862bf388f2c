package vm

// Buffer builds a string, and counts towards the memory limit while it does.
// Buffers are closed in the reverse order of their opening; an error closes
// those that it passes.
type Buffer struct {
	// Bytes is the text so far. After Grow(n), n bytes may be appended directly.
	Bytes   []byte
	machine *Machine
}

// keptBuffer is the capacity up to which a closed buffer is kept for the next.
const keptBuffer = 32 << 10

// OpenBuffer returns an empty buffer.
func (m *Machine) OpenBuffer() *Buffer {
	if m.openBuffers == len(m.buffers) {
		m.buffers = append(m.buffers, &Buffer{machine: m})
	}
	m.openBuffers++
	return m.buffers[m.openBuffers-1]
}

// closeBuffers closes all but the first n open buffers.
func (m *Machine) closeBuffers(n int) {
	for _, b := range m.buffers[n:m.openBuffers] {
		if b.Bytes = b.Bytes[:0]; cap(b.Bytes) > keptBuffer {
			b.Bytes = nil
		}
	}
	m.openBuffers = n
}

// Grow makes room for n more bytes.
func (b *Buffer) Grow(n int) {
	if n > cap(b.Bytes)-len(b.Bytes) {
		b.grow(n)
	}
}

func (b *Buffer) grow(n int) {
	size := max(len(b.Bytes)+n, cap(b.Bytes)*3/2, 256)
	b.machine.Reserve(size)
	b.Bytes = b.machine.appendString(allocate[byte](b.machine, size, 1)[:0], viewString(b.Bytes))
}

// Add appends a string.
func (b *Buffer) Add(s string) {
	b.Grow(len(s))
	if len(s) > piece {
		b.Bytes = b.machine.appendString(b.Bytes, s)
	} else {
		b.Bytes = append(b.Bytes, s...)
	}
}

// AddByte appends a byte.
func (b *Buffer) AddByte(c byte) {
	b.Grow(1)
	b.Bytes = append(b.Bytes, c)
}

// Text returns the text so far, which is valid until the buffer is closed.
func (b *Buffer) Text() string { return viewString(b.Bytes) }

// Close returns the text as a Value.
func (b *Buffer) Close() Value {
	var v Value
	if cap(b.Bytes) > keptBuffer {
		v = b.machine.box(b.Bytes)
	} else {
		v = b.machine.Bytes(b.Bytes)
	}
	b.Discard()
	return v
}

// Discard closes the buffer and drops its text.
func (b *Buffer) Discard() { b.machine.closeBuffers(b.machine.openBuffers - 1) }
