package collection

import (
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// ErrNoKeys is the error for a count of keys that is not positive.
const ErrNoKeys resp.Error = "ERR numkeys should be greater than 0"

// Popper makes the handlers that pop from the first of several keys to exist, for a
// type that has two ends.
type Popper struct {
	Kind store.Kind
	// Ends are the keywords for the head and the tail.
	Ends [2]string
	// One replies with the key and one element, and Many with the key and an array
	// of up to count. They call Substitute.
	One  func(c *engine.Call, key store.Ref, end store.End)
	Many func(c *engine.Call, key store.Ref, end store.End, count int)
}

// ParseEnd reads the keyword for an end.
func (p *Popper) ParseEnd(text []byte) (store.End, error) {
	for end, word := range p.Ends {
		if engine.Is(text, word) {
			return store.End(end), nil
		}
	}
	return 0, arg.ErrSyntax
}

// Blocking returns the handler of a command like BLPOP.
func (p *Popper) Blocking(end store.End) engine.Handler {
	return func(c *engine.Call) error {
		last := len(c.Args) - 1
		timeout, err := arg.TimeoutSeconds(c.Args[last], c.Now())
		if err != nil {
			return err
		}
		return p.pop(c, popRequest{keys: c.Args[1:last], end: end, blocks: true, timeout: timeout})
	}
}

// Multi is the handler of a command like LMPOP.
func (p *Popper) Multi(c *engine.Call) error {
	request, err := p.parseMulti(c.Args[1:])
	if err != nil {
		return err
	}
	return p.pop(c, request)
}

// BlockingMulti is the handler of a command like BLMPOP.
func (p *Popper) BlockingMulti(c *engine.Call) error {
	request, err := p.parseMulti(c.Args[2:])
	if err != nil {
		return err
	}
	if request.timeout, err = arg.TimeoutSeconds(c.Args[1], c.Now()); err != nil {
		return err
	}
	request.blocks = true
	return p.pop(c, request)
}

type popRequest struct {
	keys    [][]byte
	end     store.End
	count   int // zero for the form that takes none
	blocks  bool
	timeout time.Duration
}

func (p *Popper) parseMulti(args [][]byte) (r popRequest, err error) {
	n, err := arg.IntOr(args[0], 1, ErrNoKeys)
	if err != nil {
		return r, err
	}
	if n >= len(args)-1 {
		return r, arg.ErrSyntax
	}
	r.keys, r.count = args[1:1+n], 1
	if r.end, err = p.ParseEnd(args[1+n]); err != nil {
		return r, err
	}
	options := args[2+n:]
	if len(options) >= 2 && engine.Is(options[0], "count") {
		r.count, err = arg.IntOr(options[1], 1, resp.Error("ERR count should be greater than 0"))
		options = options[2:]
	}
	if err == nil && len(options) > 0 {
		err = arg.ErrSyntax
	}
	return r, err
}

func (p *Popper) pop(c *engine.Call, r popRequest) error {
	for _, name := range r.keys {
		switch key := c.DB.Open(name); {
		case !key.Exists():
			continue
		case key.Kind() != p.Kind:
			return store.ErrWrongType
		case r.count == 0:
			p.One(c, key, r.end)
		default:
			p.Many(c, key, r.end, r.count)
		}
		return nil
	}
	if r.blocks && c.CanBlock() {
		return c.Block(engine.Wait{Keys: r.keys, Kind: p.Kind, Timeout: r.timeout})
	}
	c.Reply.NullArray()
	return nil
}
