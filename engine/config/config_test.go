package config_test

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/config"
)

var update = flag.Bool("update", false, "rewrite config.toml from the table of settings")

const shipped = "../../config.toml"

func TestShippedFileIsTheDefaults(t *testing.T) {
	if *update {
		if err := os.WriteFile(shipped, []byte(config.Template()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(shipped); err != nil || string(text) != config.Template() {
		t.Fatalf("config.toml is out of date (%v): run go test ./engine/config -update", err)
	}
	read := config.Default()
	err := read.ReadFile(shipped)
	if read.File = ""; err != nil || !reflect.DeepEqual(read, config.Default()) {
		t.Errorf("config.toml gives %+v, %v", read, err)
	}
}

func TestEverySettingReadsWhatItWrites(t *testing.T) {
	c := config.Default()
	for _, setting := range config.Settings() {
		if err := setting.Set(&c, setting.Get(&c)); err != nil || !reflect.DeepEqual(c, config.Default()) {
			t.Errorf("%s: %v", setting.Name, err)
		}
	}
}

func read(t *testing.T, text string) (config.Config, error) {
	path := filepath.Join(t.TempDir(), "my.toml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	c := config.Default()
	err := c.ReadFile(path)
	return c, err
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "port = 7000\nmaxmemory = \"2mb\"\nlua-time-limit = 10\nbind = [\"127.0.0.1\", \"::1\"]\nactivedefrag = true\n"
	for name, text := range map[string]string{
		"clean":      clean,
		"CRLF":       strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":        "\uFEFF" + clean,
		"upper case": strings.Replace(strings.ToUpper(clean), "TRUE", `"YES"`, 1),
	} {
		c, err := read(t, text)
		if err != nil || c.Port != 7000 || c.MaxMemory != 2<<20 || c.BusyReplyThreshold != 10*time.Millisecond || len(c.Bind) != 2 {
			t.Errorf("%s: got %+v, %v", name, c, err)
		}
	}
}

func TestBareValuesAreReadAsTyped(t *testing.T) {
	if c := mustRead(t, "requirepass = 1_000\nmasterauth = true\nunixsocketperm = 0o770\ntimeout = 1_000"); c.RequirePass != "1_000" ||
		c.Replication.Password != "true" || c.UnixSocketPerm != 0o770 || c.IdleTimeout != 1000*time.Second {
		t.Errorf("got %+v", c)
	}
}

// A client that could name a file could overwrite any that the server may write.
func TestSettingsThatNameFilesAreFixed(t *testing.T) {
	namesAFile := regexp.MustCompile(`file|(^|-)dir|dirname|path|unixsocket`)
	for _, setting := range config.Settings() {
		if namesAFile.MatchString(setting.Name) && !setting.Fixed && !setting.Inert() {
			t.Errorf("CONFIG SET can change %s", setting.Name)
		}
	}
}

func TestBadFileNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"maxmemry = 1":        `unknown setting "maxmemry"; did you mean "maxmemory"?`,
		`maxmemory = "1 lot"`: `maxmemory: cannot be "1 lot": argument must be a memory value`,
		"port = 70000":        "between 0 and 65535",
		"port = 1.5":          "port: the value must be",
		"[server]\nport = 1":  "server: the file is flat",
		"lua-time-limit = 1\nbusy-reply-threshold = 2": "are the same setting",
		"# Redis\r\n\r\nport 6379":                     "line 3 is in the style of redis.conf, and this file must be TOML: 'tenon config import'",
		"requirepass = hunter":                         "line 1: requirepass must be given once, with its text in straight quotes",
		"port = 1\rtimeout = 2":                        "LF or CRLF",
		"users = 'app on'":                             "users: the value must be a list of strings",
		`maxmemory-policy = "lru"`:                     "allkeys-lru",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), "my.toml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// No text panics a setting, and what one accepts it can write and read again.
func FuzzSet(f *testing.F) {
	for i, setting := range config.Settings() {
		f.Add(uint8(i), setting.Default)
	}
	f.Fuzz(func(t *testing.T, index uint8, text string) {
		c, setting := config.Default(), config.Settings()[int(index)%len(config.Settings())]
		if setting.Set(&c, text) != nil {
			return
		}
		written := setting.Get(&c)
		if err := setting.Set(&c, written); err != nil || setting.Get(&c) != written {
			t.Fatalf("%s: %q was written as %q, which reads as %q, %v", setting.Name, text, written, setting.Get(&c), err)
		}
	})
}
