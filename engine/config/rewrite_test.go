package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon-server/tenon/engine/config"
)

func mustRead(t *testing.T, text string) config.Config {
	t.Helper()
	c, err := read(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRewriteTouchesOnlyWhatChanged(t *testing.T) {
	const before = `# port = 1
"Lua-Time-Limit"	=  10   # too "short" = [
maxmemory = '64MB'
logfile = """
timeout = 5 # \""" is text""""
save = [
  3600, 1, # hourly ]
  60, 9,
] # rules
'timeout'=0
requirepass = '''old'''`
	const after = `# port = 1
"Lua-Time-Limit"	=  20   # too "short" = [
maxmemory = '64MB'
logfile = """
timeout = 5 # \""" is text""""
save = "900 1"
# hourly ] # rules
'timeout'=7
requirepass = "a\"\nport = 1 \\"

# Added by CONFIG REWRITE.
script-memory-limit = "3gb"
users = [
  "app on",
]
`
	for name, saved := range map[string]func(string) string{
		"clean": func(text string) string { return text },
		"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":   func(text string) string { return "\uFEFF" + text },
	} {
		c := mustRead(t, saved(before))
		for name, value := range map[string]string{
			"busy-reply-threshold": "20", "save": "900 1", "timeout": "7", "requirepass": "a\"\nport = 1 \\",
			"maxmemory": "67108864", "script-memory-limit": "3072mb",
		} {
			if err := c.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
		c.Users = []string{"app on"}
		for range 2 {
			if err := c.Rewrite(); err != nil || contents(t, c.File) != saved(after) {
				t.Fatalf("%s: %v, and:\n%s", name, err, contents(t, c.File))
			}
		}
	}
}

func TestRewriteKeepsLinkAndPermissions(t *testing.T) {
	c := mustRead(t, "timeout = 1\n")
	target, link := c.File, filepath.Join(t.TempDir(), "link.toml")
	if os.Chmod(target, 0o460) != nil || os.Symlink(target, link) != nil || c.ReadFile(link) != nil || c.Set("timeout", "2") != nil {
		t.Fatal("cannot set up")
	}
	if err := c.Rewrite(); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.Readlink(link); got != target || contents(t, target) != "timeout = 2\n" {
		t.Errorf("the link is to %q, which has %q", got, contents(t, target))
	}
	if info, err := os.Stat(target); err != nil || info.Mode() != 0o460 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestRewriteMakesALostFileAgain(t *testing.T) {
	c := mustRead(t, "requirepass = 'x'\n")
	if err := os.Remove(c.File); err != nil {
		t.Fatal(err)
	}
	if err := c.Rewrite(); err != nil || !strings.Contains(contents(t, c.File), `requirepass = "x"`) {
		t.Fatal(err)
	}
	if info, err := os.Stat(c.File); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestRefusedRewriteChangesNothing(t *testing.T) {
	for _, test := range []struct{ file, password, want string }{
		{"port = 1\n", "hunter\xff", "requirepass: the value is not UTF-8"},
		{"port = \n", "hunter", "line 1"},
		{"prot = 1\n", "hunter", `unknown setting "prot"`},
	} {
		c := mustRead(t, "")
		if err := os.WriteFile(c.File, []byte(test.file), 0o600); err != nil {
			t.Fatal(err)
		}
		c.RequirePass = test.password
		err := c.Rewrite()
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter") || contents(t, c.File) != test.file {
			t.Errorf("%q: got %v, and %q", test.file, err, contents(t, c.File))
		}
	}
}

// Any file that can be read can be rewritten, with any password that is text.
func FuzzRewrite(f *testing.F) {
	f.Add(config.Template(), "\x00\x7f\u2028\uFFFD'''\"\"\"#")
	f.Add("save = [[1, 2], # c\n'3 4']\r\nrequirepass = 1_0#c", "007")
	f.Add("\uFEFF", "\r\n")
	f.Fuzz(func(t *testing.T, text, password string) {
		c, err := read(t, text)
		if err != nil || !utf8.ValidString(password) {
			return
		}
		c.RequirePass, c.SaveRules, c.Users = password, nil, []string{password}
		if err := c.Rewrite(); err != nil {
			t.Fatal(err)
		}
		again := mustRead(t, contents(t, c.File))
		for _, setting := range config.Settings() {
			if got, want := setting.Get(&again), setting.Get(&c); got != want {
				t.Errorf("%s is %q, not %q", setting.Name, got, want)
			}
		}
	})
}
