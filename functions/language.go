package functions

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// languageOf returns what code was written in, in lower case. A WebAssembly
// module's compiler says so in its "producers" section. For any other code, and a
// module that was stripped of that, the runtime's name has to do.
func languageOf(rt Runtime, code []byte) string {
	const customSection = 0
	sections, _ := bytes.CutPrefix(code, []byte("\x00asm\x01\x00\x00\x00"))
	for isModule := len(sections) < len(code); isModule && len(sections) > 0; {
		id := sections[0]
		var section []byte
		section, sections = cutSized(sections[1:])
		if name, fields := cutSized(section); id == customSection && string(name) == "producers" {
			for _, known := range []string{"\x04Rust", "\x02Go"} { // each after its length
				if bytes.Contains(fields, []byte(known)) {
					return strings.ToLower(known[1:])
				}
			}
		}
	}
	return rt.Name()
}

// cutSized splits off a run of bytes that follows its length. If that is
// malformed, both parts are empty.
func cutSized(data []byte) (run, rest []byte) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil
	}
	return data[n:][:size], data[n:][size:]
}
