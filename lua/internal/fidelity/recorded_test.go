package fidelity

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// recordedCase is a model-written conversation, with the replies on which Redis
// 8.8 and Valkey 9.1 agree. Its strings hold bytes as Latin-1.
type recordedCase struct {
	Name  string
	Steps []struct {
		Send   []string
		Reply  string
		Prefix string `json:"reply_prefix"`
	}
}

func latin1(text string) string {
	var bytes []byte
	for _, r := range text {
		bytes = append(bytes, byte(r))
	}
	return string(bytes)
}

func TestRecordedCases(t *testing.T) {
	file, err := os.Open("testdata/scripting.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	server := startTenon(t)
	for decoder := json.NewDecoder(file); decoder.More(); {
		var c recordedCase
		if err := decoder.Decode(&c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) { c.replay(t, server.Dial(t)) })
	}
}

func (c recordedCase) replay(t *testing.T, conn *enginetest.Conn) {
	conn.Expect("+OK", "FLUSHALL")
	conn.Expect("+OK", "SCRIPT", "FLUSH")
	conn.Expect("+OK", "FUNCTION", "FLUSH")
	for _, step := range c.Steps {
		for i, arg := range step.Send {
			step.Send[i] = latin1(arg)
		}
		conn.Send(step.Send...)
		if step.Prefix != "" {
			if got := conn.Receive(); !strings.HasPrefix(string(got.Type)+got.Text, latin1(step.Prefix)) {
				t.Fatalf("%q\n got %s\nwant %q…", step.Send, got, step.Prefix)
			}
		} else if want, got := latin1(step.Reply), readLike(t, conn, latin1(step.Reply)); got != want {
			t.Fatalf("%q\n got %q\nwant %q", step.Send, got, want)
		}
	}
}

// readLike reads bytes until they are the wanted ones, or cannot become them.
func readLike(t *testing.T, conn *enginetest.Conn, want string) (got string) {
	buffer := make([]byte, 64<<10)
	for len(got) < len(want) && strings.HasPrefix(want, got) {
		n, err := conn.Read(buffer)
		if err != nil {
			t.Fatalf("after %q: %v", got, err)
		}
		got += string(buffer[:n])
	}
	return got
}
