package enginetest

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
)

// Reply is a reply exactly as it was sent.
type Reply struct {
	// Type is the first byte.
	Type byte
	// Text is a scalar's value. RESP2's two nulls have the text "-1", and Null set.
	Text  string
	Null  bool
	Items []Reply
}

func readReply(r *bufio.Reader) (Reply, error) {
	line, err := r.ReadString('\n')
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Type: line[0], Text: strings.TrimSuffix(line[1:], "\r\n"), Null: line[0] == '_'}
	if strings.IndexByte("+-:,#(_", reply.Type) >= 0 {
		return reply, nil
	}
	n, err := strconv.Atoi(reply.Text)
	switch {
	case err != nil || strings.IndexByte("$=*~%>", reply.Type) < 0:
		return reply, fmt.Errorf("malformed reply %q", line)
	case n < 0:
		reply.Null = true
		return reply, nil
	case reply.Type == '$' || reply.Type == '=':
		data := make([]byte, n+2)
		_, err = io.ReadFull(r, data)
		reply.Text = string(data[:n])
		return reply, err
	case reply.Type == '%':
		n *= 2
	}
	reply.Text = ""
	for ; n > 0 && err == nil; n-- {
		var item Reply
		item, err = readReply(r)
		reply.Items = append(reply.Items, item)
	}
	return reply, err
}

// String returns the reply on one line, with nothing lost:
//
//	+OK  -ERR no  :1  "text"  nil  *nil  _  ,1.5  #t  (123  ="txt:text"
//	[array]  ~[set]  %[map]  >[push]
func (r Reply) String() string {
	prefix := strings.Trim(string(r.Type), "$*")
	switch {
	case r.Null:
		return map[byte]string{'$': "nil", '*': "*nil", '_': "_"}[r.Type]
	case r.Type == '$' || r.Type == '=':
		return prefix + string(resp.AppendQuoted(nil, []byte(r.Text)))
	case strings.IndexByte("*~%>", r.Type) < 0:
		return prefix + r.Text
	}
	items := make([]string, len(r.Items))
	for i, item := range r.Items {
		items[i] = item.String()
	}
	return prefix + "[" + strings.Join(items, " ") + "]"
}

// Sorted returns the reply with its items in order, in groups of the given size.
func (r Reply) Sorted(group int) Reply {
	groups := slices.Collect(slices.Chunk(r.Items, group))
	slices.SortFunc(groups, func(a, b []Reply) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	r.Items = slices.Concat(groups...)
	return r
}

// Strings returns the text of each item.
func (r Reply) Strings() []string {
	texts := make([]string, len(r.Items))
	for i, item := range r.Items {
		texts[i] = item.Text
	}
	return texts
}
