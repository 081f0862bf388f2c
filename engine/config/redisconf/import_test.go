package redisconf_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/config/redisconf"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func convert(t *testing.T, text string) (redisconf.Result, error) {
	return redisconf.Import(write(t, filepath.Join(t.TempDir(), "redis.conf"), text))
}

// expect checks what a server would read from the imported text, and returns the notes.
func expect(t *testing.T, text string, want map[string]string) string {
	t.Helper()
	result, err := convert(t, text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	c := config.Default()
	if err := c.ReadFile(write(t, filepath.Join(t.TempDir(), "tenon.toml"), result.TOML)); err != nil {
		t.Fatalf("%v, in:\n%s", err, result.TOML)
	}
	for name, value := range want {
		if got := config.Lookup(name).Get(&c); got != value {
			t.Errorf("%q: %s is %q, not %q", text, name, got, value)
		}
	}
	return strings.Join(result.Notes, "\n")
}

func TestSettingsKeepTheirMeaning(t *testing.T) {
	for text, want := range map[string]map[string]string{
		"hz 10":                               {"bind": "* -::*", "protected-mode": "yes", "appendonly": "no", "save": "3600 1 300 100 60 10000"},
		"bind 127.0.0.1 -::1":                 {"bind": "127.0.0.1 -::1"},
		"bind \"\"\nunixsocket /s":            {"port": "0", "unixsocket": "/s"},
		"port 1\nport 2\nmaxmemory 3GB":       {"port": "2", "maxmemory": "3221225472"},
		"save 9 1\nsave \"8 2\"":              {"save": "9 1 8 2"},
		"save 9 1\nsave ''\nsave 7 3":         {"save": "7 3"},
		"save \"\"":                           {"save": "", "appendonly": "no"},
		"save \"\"\nshutdown-on-sigterm save": {"appendonly": "yes"},
		"appendonly yes\nappendfsync always\nappenddirname appendonlydir": {"appendonly": "yes", "appendfsync": "always", "appenddirname": "tenon-log"},
		"client-output-buffer-limit normal 0 0 0\nclient-output-buffer-limit slave 2k 1k 3": {
			"client-output-buffer-limit": "normal 0 0 0 slave 2000 1000 3 pubsub 33554432 8388608 60",
		},
		"slaveof db 7000\nslave-priority 0\nprimaryauth 007":     {"replicaof": "db 7000", "replica-priority": "0", "masterauth": "007"},
		`requirepass "a \"b\" \x41\n#"`:                          {"requirepass": "a \"b\" A\n#"},
		`requirepass 'it\'s \n'`:                                 {"requirepass": `it's \n`},
		"aclfile u.acl\ndir /\nlogfile \"\"\nunixsocketperm 700": {"aclfile": "/u.acl", "logfile": "", "unixsocketperm": "700"},
		"commandlog-execution-slower-than 5":                     {"slowlog-log-slower-than": "5"},
	} {
		expect(t, text, want)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "# Caf\xe9's\n\n  port\t7000 \nappendonly yes\nrequirepass 12"
	for _, text := range []string{
		clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ToUpper(clean),
	} {
		expect(t, text, map[string]string{"port": "7000", "appendonly": "yes", "requirepass": "12"})
	}
}

func TestIncludes(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/conf.d/1.conf", "port 1\ntimeout 1\nsave 1 1")
	write(t, dir+"/conf.d/2.conf", "port 2\ntimeout 2")
	write(t, dir+"/conf.d/.old.conf", "protected-mode no")
	notes := expect(t, "dir "+dir+"\ninclude conf.d/*.conf\ninclude none/*\ntimeout 3\nsave 3 3",
		map[string]string{"port": "2", "timeout": "3", "save": "1 1 3 3", "protected-mode": "yes"})
	if !strings.Contains(notes, "redis.conf:3: include: no file here matches") {
		t.Errorf("got %s", notes)
	}
	loop := write(t, dir+"/loop.conf", "include "+dir+"/loop.conf")
	if _, err := redisconf.Import(loop); err == nil || !strings.Contains(err.Error(), "include itself") {
		t.Errorf("got %v", err)
	}
}

func TestNotesNameWhatIsNotHonoured(t *testing.T) {
	const quiet = "bind ::1\nsave ''\ndaemonize no\ntcp-backlog 511\nhz 50\ncluster-enabled no\n"
	if notes := expect(t, quiet, nil); notes != "" {
		t.Errorf("got %s", notes)
	}
	for line, want := range map[string]string{
		"daemonize yes":              "redis.conf:7: daemonize: …tenon.service",
		"tls-protocols TLSv1.3":      "MAY ACCEPT MORE",
		"tls-key-file-pass hunter":   "encrypted key",
		"brand-new-feature hunter":   "brand-new-feature: Tenon has no such setting",
		"rename-command KEYS hunter": "KEYS is denied to every user",
		"slave-read-only no":         "always refuses writes",
		"appendonly yes":             "SHUTDOWN SAVE, so that dump.rdb has every write",
	} {
		notes := expect(t, quiet+line, nil)
		for part := range strings.SplitSeq(want, "…") {
			if !strings.Contains(notes, part) || strings.Contains(notes, "hunter") {
				t.Errorf("%s: got %q, want %q", line, notes, want)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\nrequirepass \"hunter":            "redis.conf:2: a quote is left open",
		"requirepass hunter two":            "it takes 1 value(s), not 2",
		"requirepas hunter":                 `did you mean "requirepass"?`,
		"requirepass\u00a0hunter":           "a plain space",
		"bind 127.0.0.1 # not 0.0.0.0":      "give a comment a line of its own",
		"maxmemory lots":                    "maxmemory: argument must be a memory value",
		`requirepass "hunter\xff"`:          "requirepass: the value is not UTF-8",
		"# port 1":                          "no settings",
		"user a on db=1":                    "some databases",
		"port = 1":                          "TOML already",
		"p\x00o\x00":                        "UTF-16",
		"include /no/such.conf":             "redis.conf:1: include: open /no/such.conf",
		"cluster-enabled yes":               "no cluster mode",
		"sentinel monitor a b 1 1":          "Sentinel",
		"aclfile u\nuser a":                 "both",
		"aclfile u\nrename-command KEYS ''": "would be open again",
		"user a\nuser a":                    "a name of its own",
		"user a '~x +@all'":                 "spaces",
		"user a (+get":                      "parenthesis",
	} {
		if _, err := convert(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever is imported is TOML, with no key that users' text has made up.
func FuzzImport(f *testing.F) {
	f.Add("bind 127.0.0.1 -::1\r\nsave 1 1\nsave ''\nrequirepass \"a\\x0a\\\"\"\ndaemonize yes")
	f.Add("user a on '>b c' (+get ~x) \"(+set)\"\nrename-command KEYS ''\nacl-pubsub-default allchannels")
	f.Add("dir \"\\nx = 1\\x7f\"\nappendonly yes")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "include") {
			t.Skip("it would read other files")
		}
		result, err := convert(t, text)
		if err != nil {
			return
		}
		var values map[string]any
		if _, err := toml.Decode(result.TOML, &values); err != nil {
			t.Fatalf("%v, in:\n%s", err, result.TOML)
		}
		c := config.Default()
		for name, value := range values {
			if text, isText := value.(string); config.Lookup(name) == nil && name != "users" || isText && name != "dir" && c.Set(name, text) != nil {
				t.Errorf("%s is wrong, in:\n%s", name, result.TOML)
			}
		}
	})
}
