package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

var (
	// codeBlock has the name of the file that the block is, if it is one, and its text.
	codeBlock = regexp.MustCompile("(?s)(?:`([\\w.]+)`:\n\n)?```\\w+\n(.*?)```")
	// varying is what differs from run to run: durations, sizes, addresses, times and checksums.
	varying = regexp.MustCompile(`[\d.]+(ns|µs|ms|s| B| KiB| MiB)\b|\d+m\d+s|127\.0\.0\.1:\d+|\d{4}-\d\d-\d\d|\d\d:\d\d:[\d.]+|\b[0-9a-f]{12}\b`)
)

func steady(text string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(text, "#")), " ")
}

func needRust(t *testing.T) { wasmtest.Cargo(t, ".", nil, "--version") }

// TestTutorial does what the tutorial says, and expects what it shows.
func TestTutorial(t *testing.T) {
	t.Parallel()
	tutorial, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	u := newUser(t)
	for section := range strings.SplitSeq(string(tutorial), "\n## ") {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			if title == "Rust" {
				needRust(t)
			}
			blocks := codeBlock.FindAllStringSubmatch(section, -1)
			if len(blocks) == 0 {
				t.Fatal("it has no commands")
			}
			for _, block := range blocks {
				switch file, text := block[1], block[2]; {
				case file != "":
					u.write(file, text)
				case text == "$ tenon serve\n":
					u.serve("")
				default:
					u.replay(t, text)
				}
			}
		})
	}
}

// replay runs each command of a console session. What is shown after it is its
// standard output or, if it fails, its error.
func (u *user) replay(t *testing.T, session string) {
	for step := range strings.SplitSeq(strings.TrimPrefix(session, "$ "), "\n$ ") {
		command, want, _ := strings.Cut(step, "\n")
		p := u.start(command)
		failed, got := p.wait() != 0, p.stdout.String()
		if failed {
			got = p.stderr.String()
		}
		want = strings.NewReplacer(" … ", "…", "… ", "…", " …", "…").Replace(steady(want))
		if failed != strings.HasPrefix(want, "Error:") || !enginetest.Matches(want, steady(got)) {
			t.Errorf("%s\n got: %s\nwant: %s\n%s", command, steady(got), want, &p.stdout)
		}
	}
}
