package replication

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/engine/config"
)

// conversation is what a replica and its primary say before the stream starts.
type conversation struct {
	reader *bufio.Reader
	writer io.Writer
}

// position names a state of the data. The zero value is none.
type position struct {
	id     string
	offset int64
}

const idLength = 40

// handshake asks to go on from a position. It returns where the stream will start, and
// whether a snapshot comes first.
func (c conversation) handshake(settings *config.Config, from position) (start position, full bool, err error) {
	if err := c.logIn(&settings.Replication); err != nil {
		return start, false, err
	}
	if err := c.introduce(settings); err != nil {
		return start, false, err
	}
	psync := []string{"PSYNC", "?", "-1"}
	if from.id != "" {
		psync = []string{"PSYNC", from.id, strconv.FormatInt(from.offset+1, 10)}
	}
	reply, err := c.ask(psync...)
	if err != nil {
		return start, false, err
	}
	switch words := strings.Fields(reply); {
	case reply == "+CONTINUE" && from.id != "":
		return from, false, nil
	case len(words) == 2 && words[0] == "+CONTINUE" && validID(words[1]) && from.id != "":
		return position{words[1], from.offset}, false, nil
	case len(words) == 3 && words[0] == "+FULLRESYNC" && validID(words[1]):
		if offset, err := strconv.ParseInt(words[2], 10, 64); err == nil && 0 <= offset && offset < math.MaxInt64/2 {
			return position{words[1], offset}, true, nil
		}
	}
	return start, false, unexpected("PSYNC", reply)
}

func validID(id string) bool {
	return len(id) == idLength && strings.Trim(id, "0123456789abcdefABCDEF") == ""
}

func unexpected(question, reply string) error {
	return fmt.Errorf("the primary answered %s with %.200q", question, reply)
}

func (c conversation) logIn(settings *config.Replication) error {
	if settings.Password != "" {
		auth := []string{"AUTH", settings.Password}
		if settings.User != "" {
			auth = []string{"AUTH", settings.User, settings.Password}
		}
		reply, err := c.ask(auth...)
		if err != nil || reply != "+OK" {
			// A server that does not know AUTH quotes its arguments.
			return cmp.Or(err, unexpected("AUTH", strings.ReplaceAll(reply, settings.Password, "(redacted)")))
		}
	}
	switch reply, err := c.ask("PING"); {
	case err != nil:
		return err
	case strings.HasPrefix(reply, "-NOAUTH"):
		return errors.New("the primary wants a password: set masterauth")
	case reply != "+PONG" && !strings.HasPrefix(reply, "-NOPERM"):
		return unexpected("PING", reply)
	}
	return nil
}

// introduce ignores the replies: a primary refuses what it is too old to know.
func (c conversation) introduce(settings *config.Config) error {
	port := settings.Port
	if settings.Replication.TLS {
		port = cmp.Or(settings.TLS.Port, port)
	}
	options := [][]string{
		{"REPLCONF", "listening-port", strconv.Itoa(cmp.Or(settings.Replication.AnnouncePort, port))},
		{"REPLCONF", "capa", "eof", "capa", "psync2"},
		// Without this, Valkey hangs up, unexplained, at data that Redis 7.2 could not hold.
		{"REPLCONF", "version", "9.0.0"},
	}
	if host := settings.Replication.AnnounceIP; host != "" {
		options = append(options, []string{"REPLCONF", "ip-address", host})
	}
	for _, option := range options {
		if _, err := c.ask(option...); err != nil {
			return err
		}
	}
	return nil
}

func (c conversation) ask(args ...string) (reply string, err error) {
	if _, err := c.writer.Write(request(args...)); err != nil {
		return "", err
	}
	return c.line()
}

// line reads one that is not blank. A primary sends those while it has nothing to say.
func (c conversation) line() (string, error) {
	for {
		line, err := c.reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return "", unexpected("the handshake", string(line))
		}
		if text := strings.TrimSpace(string(line)); err != nil || text != "" {
			return text, err
		}
	}
}

// snapshotHeader returns the snapshot's size, or else -1 and the mark that follows it.
func (c conversation) snapshotHeader() (size int64, mark string, err error) {
	line, err := c.line()
	if err != nil {
		return 0, "", err
	}
	if mark, ok := strings.CutPrefix(line, "$EOF:"); ok && len(mark) == idLength {
		return -1, mark, nil
	}
	if size, err = strconv.ParseInt(line[1:], 10, 64); err != nil || line[0] != '$' || size <= 0 {
		return 0, "", unexpected("PSYNC", line)
	}
	return size, "", nil
}

func (c conversation) expect(mark string) error {
	got := make([]byte, len(mark))
	if _, err := io.ReadFull(c.reader, got); err != nil {
		return err
	}
	if string(got) != mark {
		return errors.New("the snapshot does not end with its mark")
	}
	return nil
}
