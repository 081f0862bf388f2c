package functions

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/resp"
)

func TestLibraryHeaders(t *testing.T) {
	for code, want := range map[string]string{
		"#!fake name=a\nbody":           "a",
		"\uFEFF#!FAKE\tNAME=a \r\nbody": "a",
		"#!fake name=\"a_1\"\nbody":     "a_1",
		"#!fake name=a\rbody":           "a",
		"#!fake name=a":                 "ERR Invalid library metadata",
		"#!fake name='a\nbody":          "ERR Invalid library metadata",
		"#!fake\nbody":                  "ERR Library name was not given",
		"#!fake name=\nbody":            string(errLibraryName),
		"#!fake name=a-b\nbody":         string(errLibraryName),
		"#!fake name=a name=b\nbody":    "ERR Invalid metadata value, name argument was given multiple times",
		"#!fake name=a x\nbody":         "ERR Invalid metadata value given: x",
		"#!other name=a\nbody":          "ERR Engine 'other' not found",
		"\n#!fake name=a\nbody":         string(errNoMetadata),
	} {
		_, source, err := new(fakeRuntime).loader().identify([]byte(code))
		got := source.Name
		if err != nil {
			got = err.Error()
		} else if string(source.Code) != "body" || source.Line != 2 {
			t.Errorf("%q leaves %q, from line %d", code, source.Code, source.Line)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}

func FuzzShebang(f *testing.F) {
	for _, seed := range []string{
		"", "#!", "#!\n", "#!\"\"\n", "return 1", "#!lua name=a\r\nreturn 1", "\uFEFF#!lua flags=no-writes,atomic\n", "#!lua 'name=\\'' \"\\x41\"\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		original := bytes.Clone(code)
		header, source, ok := splitShebang(code)
		if !bytes.Equal(code, original) {
			t.Fatalf("the code became %q", code)
		}
		if !ok {
			return
		}
		if skipped, isSuffix := bytes.CutSuffix(code, source.Code); !isSuffix || (source.Line == 2) != bytes.ContainsAny(skipped, "\r\n") {
			t.Fatalf("line %d starts %q", source.Line, source.Code)
		}
		if header == nil {
			return
		}
		if name, err := header.libraryName(); err == nil && !validName(name) {
			t.Fatalf("accepted the name %q", name)
		}
		if flags, err := header.scriptFlags(); err == nil {
			again, _, _ := splitShebang([]byte("#!lua flags=" + strings.Join(flags.Names(), ",") + "\n"))
			if got, err := again.scriptFlags(); got != flags || err != nil {
				t.Fatalf("the flags %v read back as %v, %v", flags, got, err)
			}
		}
		line := []byte("#!lua")
		for _, option := range header.options {
			line = resp.AppendQuoted(append(line, ' '), option)
		}
		if again, _, ok := splitShebang(append(line, '\n')); !ok || !slices.EqualFunc(again.options, header.options, bytes.Equal) {
			t.Fatalf("the options %q do not survive quoting", header.options)
		}
	})
}
