package fidelity

import (
	"bufio"
	"encoding/json"
	"io"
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
	raw := bufio.NewReader(conn.Conn)
	for _, step := range c.Steps {
		for i, arg := range step.Send {
			step.Send[i] = latin1(arg)
		}
		conn.Send(step.Send...)
		conn.Send("ECHO", endOfReply)
		got := readUntil(t, raw, "$3\r\n"+endOfReply+"\r\n")
		if want := latin1(step.Reply); step.Prefix == "" && got != want {
			t.Fatalf("%q\n got %q\nwant %q", step.Send, got, want)
		}
		if want := latin1(step.Prefix); !strings.HasPrefix(got, want) {
			t.Fatalf("%q\n got %q\nwant %q…", step.Send, got, want)
		}
	}
}

// endOfReply is echoed after each step, so that a reply is compared unparsed.
const endOfReply = "\x01\x02\x03"

func readUntil(t *testing.T, raw io.ByteReader, end string) string {
	var text strings.Builder
	for !strings.HasSuffix(text.String(), end) {
		c, err := raw.ReadByte()
		if err != nil {
			t.Fatalf("after %q: %v", text.String(), err)
		}
		text.WriteByte(c)
	}
	return strings.TrimSuffix(text.String(), end)
}
