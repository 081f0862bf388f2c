package syntax

import (
	"fmt"
	"slices"
)

// Lua 5.1's limits, and two of ours: a longer source, or one with more tokens, would
// hold the server for too long.
const (
	maxLevels   = 200
	maxLocals   = 200
	maxUpvalues = 60
	maxLength   = 16 << 20
	maxTokens   = 2 << 20
)

// Options describe a chunk.
type Options struct {
	// Line is the number of the first line.
	Line int
	// Params are globals that the chunk's top level also receives as its parameters,
	// because a register is faster to read. It cannot assign to them.
	Params []string
	// Progress, if set, is called after every ProgressTokens tokens.
	Progress func()
}

// ProgressTokens is the number of tokens between calls of Options.Progress.
const ProgressTokens = 1024

// Parse parses a chunk. The error is an *Error.
func Parse(source string, options Options) (chunk *Function, err error) {
	if len(source) > maxLength {
		return nil, &Error{options.Line, fmt.Sprintf("chunk has more than %d bytes", maxLength)}
	}
	defer Catch(&err)
	p := parser{lexer: lexer{source: source, line: options.Line}, progress: options.Progress, levels: 1}
	chunk = &Function{}
	p.scope = &scope{function: chunk, vararg: true}
	for _, name := range options.Params {
		chunk.Params = append(chunk.Params, &Local{Name: name, Global: true})
	}
	p.scope.locals, p.scope.hidden = slices.Clone(chunk.Params), -len(chunk.Params)
	p.advance()
	chunk.Body = p.statements()
	p.expect(endOfSource)
	return chunk, nil
}

// Catch is deferred to turn a panic with an *Error into a result.
func Catch(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case *Error:
		*err = recovered
	default:
		panic(recovered)
	}
}

type parser struct {
	lexer
	token    token
	ahead    token // the token after, if it has been scanned
	lastLine int   // where the previous token ended
	tokens   int
	levels   int
	scope    *scope
	progress func()
}

// scope is the function being parsed.
type scope struct {
	outer    *scope
	function *Function
	locals   []*Local // those now visible, innermost last
	hidden   int      // what else counts towards maxLocals
	loops    int
	vararg   bool
}

func (p *parser) advance() {
	p.lastLine = p.line
	if p.ahead.kind != "" {
		p.token, p.ahead.kind = p.ahead, ""
	} else {
		p.token = p.scan()
	}
	p.scope.function.Tokens++
	if p.tokens++; p.tokens > maxTokens {
		panic(&Error{p.line, fmt.Sprintf("chunk has more than %d tokens", maxTokens)})
	}
	if p.progress != nil && p.tokens%ProgressTokens == 0 {
		p.progress()
	}
}

func (p *parser) fail(message string) {
	if p.token.kind == "\x00" { // which Lua takes for no token at all
		panic(&Error{p.line, message})
	}
	p.failNear(message, p.token.String())
}

func (p *parser) accept(k kind) bool {
	if p.token.kind != k {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(k kind) {
	if !p.accept(k) {
		p.fail("'" + string(k) + "' expected")
	}
}

// expectClosing expects the token that closes the one opened on a line.
func (p *parser) expectClosing(closing, opening kind, line int) {
	if p.token.kind != closing && line != p.line {
		p.fail(fmt.Sprintf("'%s' expected (to close '%s' at line %d)", closing, opening, line))
	}
	p.expect(closing)
}

func (p *parser) name() string {
	name := p.token.text
	p.expect(nameToken)
	return name
}

func (p *parser) descend() {
	if p.levels++; p.levels > maxLevels {
		panic(&Error{p.line, "chunk has too many syntax levels"})
	}
}

func (p *parser) checkLimit(s *scope, count, limit int, what string) {
	if count <= limit {
		return
	}
	where := "main function"
	if s.outer != nil {
		where = fmt.Sprintf("function at line %d", s.function.Line)
	}
	panic(&Error{p.line, fmt.Sprintf("%s has more than %d %s", where, limit, what)})
}

// newLocal appends a variable to those that a statement is about to declare.
func (p *parser) newLocal(pending []*Local, name string) []*Local {
	p.checkLimit(p.scope, len(p.scope.locals)+p.scope.hidden+len(pending)+1, maxLocals, "local variables")
	return append(pending, &Local{Name: name})
}

func (p *parser) declare(locals ...*Local) { p.scope.locals = append(p.scope.locals, locals...) }

// resolve finds the local that a name means in s, and makes it an upvalue of the
// functions in between. It returns nil for a global.
func (p *parser) resolve(s *scope, name string) (local *Local, upvalue bool) {
	for _, local := range slices.Backward(s.locals) {
		if local.Name == name {
			local.Used = true
			return local, false
		}
	}
	if s.outer == nil {
		return nil, false
	}
	if local, _ = p.resolve(s.outer, name); local == nil || local.Global {
		return nil, false
	}
	if !slices.Contains(s.function.Upvalues, local) {
		local.Captured = true
		s.function.Upvalues = append(s.function.Upvalues, local)
		p.checkLimit(s, len(s.function.Upvalues), maxUpvalues, "upvalues")
	}
	return local, true
}

func (p *parser) variable() Expr {
	name := p.name()
	switch local, upvalue := p.resolve(p.scope, name); {
	case local == nil:
		return &Global{name, p.lastLine}
	case upvalue:
		return Upvalue{local}
	default:
		return local
	}
}

// function parses a parameter list and body.
func (p *parser) function(line int, method bool) *Function {
	fn := &Function{Line: line}
	p.scope = &scope{outer: p.scope, function: fn}
	p.expect("(")
	if method {
		fn.Params = p.newLocal(fn.Params, "self")
	}
	for more := p.token.kind != ")"; more; more = fn.Arg == nil && p.accept(",") {
		switch {
		case p.token.kind == nameToken:
			fn.Params = p.newLocal(fn.Params, p.name())
		case p.accept("..."):
			fn.Arg, p.scope.vararg = &Local{Name: "arg"}, true
		default:
			p.fail("<name> or '...' expected")
		}
	}
	if p.declare(fn.Params...); fn.Arg != nil {
		p.declare(fn.Arg)
	}
	p.expect(")")
	fn.Body = p.statements()
	p.expectClosing("end", "function", line)
	p.scope = p.scope.outer
	return fn
}
