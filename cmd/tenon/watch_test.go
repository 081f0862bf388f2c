package main

import (
	"os"
	"strings"
	"testing"
)

func TestWatch(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		language, file string
		// embed has pairs of old and new text, which make the library greet with word.txt.
		embed []string
	}{
		{"lua", "visits/visits.lua", nil},
		{"go", "visits/main.go", []string{
			"import (", "import (\n_ \"embed\"", "func main()", "//go:embed word.txt\nvar word string\n\nfunc main()", `"Hi, `, `word+", `,
		}},
		{"rust", "visits/src/lib.rs", []string{`"Hi, {name}! Visit {visits}."`, `"{}, {name}! Visit {visits}.", include_str!("../word.txt")`}},
	} {
		t.Run(test.language, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			if test.language == "rust" {
				needRust(t)
			}
			u.serve("")
			u.expect("tenon new --lang "+test.language+" visits", "…")
			watch := u.start("exec tenon deploy --watch visits")
			watch.await("Watching")

			// Each save replaces the file, as many editors do.
			save := func(name, text string) {
				u.write("saved", text)
				u.expect("mv saved "+name, "")
			}
			good := u.read(test.file)
			u.write(test.file, good+"}")
			watch.await("Error: …keeps running")
			u.expect("tenon call hello 1 visits ada", `"Hello, ada! Visit 1."`)
			save(test.file, strings.Replace(good, "Hello, ", "Hi, ", 1))
			watch.await("Deployed…Deployed")
			u.expect("tenon call hello 1 visits ada", `"Hi, ada! Visit 2."`)

			if test.embed != nil {
				save(test.file, strings.NewReplacer(test.embed...).Replace(u.read(test.file)))
				watch.await("word.txt…keeps running")
				save("visits/word.txt", "Hej")
				watch.await("Deployed…Deployed…Deployed")
				u.write("visits/word.txt", "Hola")
				watch.await("Deployed…Deployed…Deployed…Deployed")
				u.expect("tenon call hello 1 visits ada", `"Hola, ada! Visit 3."`)
			}
			watch.signal(os.Interrupt)
			if status := watch.wait(); status != 0 {
				t.Errorf("status %d", status)
			}
		})
	}
}
