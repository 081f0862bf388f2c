package functions

import (
	"bytes"

	"github.com/tenon-server/tenon/engine/resp"
)

// shebang is a first line such as "#!lua name=queue".
type shebang struct {
	engine  string
	options [][]byte
}

// splitShebang separates code from its shebang, which is nil if there is none.
// A byte-order mark is dropped, and the line ends in LF, CRLF or CR, as Lua's do. It
// reports false for a line that has no end or an open quote.
func splitShebang(code []byte) (*shebang, Source, bool) {
	code = bytes.TrimPrefix(code, []byte("\uFEFF"))
	if !bytes.HasPrefix(code, []byte("#!")) {
		return nil, Source{Code: code, Line: 1}, true
	}
	end := bytes.IndexAny(code, "\r\n")
	if end < 0 {
		return nil, Source{}, false
	}
	words, ok := resp.SplitLine(nil, code[:end])
	if !ok {
		return nil, Source{}, false
	}
	rest := bytes.TrimPrefix(bytes.TrimPrefix(code[end:], []byte("\r")), []byte("\n"))
	return &shebang{engine: string(words[0][len("#!"):]), options: words[1:]}, Source{Code: rest, Line: 2}, true
}

// libraryName reads the options of a library's shebang.
func (s *shebang) libraryName() (string, error) {
	const prefix = "name="
	var name []byte
	for _, option := range s.options {
		switch {
		case len(option) < len(prefix) || !bytes.EqualFold(option[:len(prefix)], []byte(prefix)):
			return "", resp.Errorf("ERR Invalid metadata value given: %s", option)
		case name != nil:
			return "", resp.Error("ERR Invalid metadata value, name argument was given multiple times")
		}
		name = option[len(prefix):]
	}
	if name == nil {
		return "", resp.Error("ERR Library name was not given")
	}
	if !validName(string(name)) {
		return "", errLibraryName
	}
	return string(name), nil
}

// scriptFlags reads the options of a script's shebang.
func (s *shebang) scriptFlags() (Flags, error) {
	var flags Flags
	for _, option := range s.options {
		names, ok := bytes.CutPrefix(option, []byte("flags="))
		if !ok {
			return 0, resp.Errorf("ERR Unknown lua shebang option: %s", option)
		}
		if len(names) == 0 {
			continue
		}
		for name := range bytes.SplitSeq(names, []byte(",")) {
			flag, ok := ParseFlag(string(name))
			if !ok {
				return 0, resp.Errorf("ERR Unexpected flag in script shebang: %s", name)
			}
			flags |= flag
		}
	}
	return flags, nil
}
