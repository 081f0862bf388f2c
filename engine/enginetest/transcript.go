package enginetest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/resp"
)

var record = flag.String("record", "", "rewrite the transcripts' replies from this peer, such as "+Valkey)

// A transcript's line that sends a command, or only reads.
var stepLine = regexp.MustCompile(`^(\w*)([>!<])(?: (.*))?$`)

// RunTranscripts runs each testdata/*.txt against a fresh server. In a transcript:
//
//	# a comment
//	> SET key "a value"     sends a command; the next line is its reply
//	+OK
//	b! BLPOP list 0         sends one on the connection named b, and waits until it blocks
//	b<                      reads b's next reply or message; the next line is that
//	["list" "x"]
//
// Replies are spelled as by Reply.String, and matched by Matches. A command is
// quoted as an inline request is.
//
// With -record=valkey-server, the replies that do not match are rewritten from
// that peer instead. Files whose names start with "tenon" are Tenon's alone.
func RunTranscripts(t *testing.T, options Options) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no transcripts in testdata")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p := player{t: t, path: path, conns: map[string]*Conn{}}
			if p.recording = *record != "" && !strings.HasPrefix(filepath.Base(path), "tenon"); p.recording {
				p.server = StartPeer(t, *record)
			} else {
				p.server = Start(t, options)
			}
			lines := p.play(strings.Split(string(text), "\n"))
			if p.recording {
				if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// Play runs one transcript, as RunTranscripts describes them, against the server.
func (s *Server) Play(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := player{t: t, path: path, server: s, conns: map[string]*Conn{}}
	p.play(strings.Split(string(text), "\n"))
}

type player struct {
	t         *testing.T
	path      string
	server    *Server
	conns     map[string]*Conn
	recording bool
}

// play runs the lines, and returns them with the replies that came.
func (p *player) play(lines []string) (played []string) {
	for i := 0; i < len(lines); i++ {
		played = append(played, lines[i])
		if isProse(lines[i]) {
			continue
		}
		step := stepLine.FindStringSubmatch(lines[i])
		if step == nil {
			p.t.Fatalf("%s:%d: not a step: %s", p.path, i+1, lines[i])
		}
		conn := p.conn(step[1])
		if step[2] == "!" {
			p.block(conn, step[3])
			continue
		}
		if step[2] == ">" {
			conn.Send(Words(p.t, step[3])...)
		}
		got, want := conn.Receive().String(), ""
		if i+1 < len(lines) && !isProse(lines[i+1]) && !stepLine.MatchString(lines[i+1]) {
			i++
			want = lines[i]
		}
		if !Matches(want, got) {
			if !p.recording {
				p.t.Errorf("%s:%d: %s\n got: %s\nwant: %s", p.path, i, step[0], got, want)
			}
			want = got
		}
		played = append(played, want)
	}
	return played
}

func isProse(line string) bool { return line == "" || line == "#" || strings.HasPrefix(line, "# ") }

func (p *player) conn(name string) *Conn {
	if p.conns[name] == nil {
		p.conns[name] = p.server.Dial(p.t)
	}
	return p.conns[name]
}

func (p *player) block(conn *Conn, command string) {
	observer := p.conn("-")
	before := observer.Info("blocked_clients")
	conn.Send(Words(p.t, command)...)
	Eventually(p.t, command+" to block", func() bool { return observer.Info("blocked_clients") != before })
}

// Words splits a command that is quoted as an inline request is.
func Words(t testing.TB, command string) []string {
	t.Helper()
	split, ok := resp.SplitLine(nil, []byte(command))
	if !ok {
		t.Fatalf("unbalanced quotes: %s", command)
	}
	words := make([]string, len(split))
	for i, word := range split {
		words[i] = string(word)
	}
	return words
}
