package syntax

// forState is the number of unnamed variables that a for loop keeps.
const forState = 3

func (p *parser) atBlockEnd() bool {
	switch p.token.kind {
	case "else", "elseif", "end", "until", endOfSource:
		return true
	}
	return false
}

// statements parses up to the end of a block, and leaves its locals visible.
func (p *parser) statements() Block {
	p.descend()
	var block Block
	for last := false; !last && !p.atBlockEnd(); p.accept(";") {
		last = p.token.kind == "return" || p.token.kind == "break"
		block = append(block, p.statement())
	}
	p.levels--
	return block
}

// block parses statements in a scope that starts with the given locals.
func (p *parser) block(locals ...*Local) Block {
	visible := len(p.scope.locals)
	p.declare(locals...)
	block := p.statements()
	p.scope.locals = p.scope.locals[:visible]
	return block
}

func (p *parser) loopBody(opening kind, line int, locals ...*Local) Block {
	p.scope.loops++
	body := p.block(locals...)
	p.scope.loops--
	p.expectClosing("end", opening, line)
	return body
}

func (p *parser) statement() Stmt {
	switch line := p.line; {
	case p.accept("local"):
		return p.localStatement()
	case p.accept("if"):
		return p.ifStatement(line)
	case p.accept("return"):
		if p.atBlockEnd() || p.token.kind == ";" {
			return &Return{}
		}
		return &Return{p.expressions()}
	case p.accept("for"):
		return p.forStatement(line)
	case p.accept("while"):
		condition := p.expression()
		p.expect("do")
		return &While{condition, p.loopBody("while", line)}
	case p.accept("repeat"):
		return p.repeatStatement(line)
	case p.accept("do"):
		block := p.block()
		p.expectClosing("end", "do", line)
		return block
	case p.accept("function"):
		return p.functionStatement(line)
	case p.accept("break"):
		if p.scope.loops == 0 {
			p.fail("no loop to break")
		}
		return Break{}
	}
	first := p.suffixed()
	if call, ok := first.(*Call); ok {
		return call
	}
	return p.assignment(first)
}

func (p *parser) assignment(target Expr) Stmt {
	assign := &Assign{}
	for {
		assign.Targets = append(assign.Targets, p.assigned(target))
		if !p.accept(",") {
			break
		}
		target = p.suffixed()
		p.checkLimit(p.scope, len(assign.Targets), maxLevels-p.levels, "variables in assignment")
	}
	p.expect("=")
	assign.Values = p.expressions()
	assign.Line = p.lastLine
	return assign
}

// assigned checks that e can be assigned to, and notes that it is.
func (p *parser) assigned(e Expr) Expr {
	switch e := e.(type) {
	case *Local:
		e.Assigned = true
	case Upvalue:
		e.Assigned, e.Shared = true, true
	case *Global, *Index:
	default:
		p.fail("syntax error")
	}
	return e
}

func (p *parser) localStatement() Stmt {
	if p.accept("function") {
		name := p.newLocal(nil, p.name())[0]
		p.declare(name)
		return &DeclareFunction{name, p.function(p.line, false)}
	}
	declare := &Declare{Names: p.newLocal(nil, p.name())}
	for p.accept(",") {
		declare.Names = p.newLocal(declare.Names, p.name())
	}
	if p.accept("=") {
		declare.Values = p.expressions()
	}
	p.declare(declare.Names...)
	return declare
}

func (p *parser) functionStatement(line int) Stmt {
	target := p.variable()
	for p.accept(".") {
		target = p.field(target)
	}
	method := p.accept(":")
	if method {
		target = p.field(target)
	}
	return &Assign{[]Expr{p.assigned(target)}, []Expr{p.function(line, method)}, line}
}

func (p *parser) ifStatement(line int) Stmt {
	stmt := &If{}
	for more := true; more; more = p.accept("elseif") {
		stmt.Conditions = append(stmt.Conditions, p.expression())
		p.expect("then")
		stmt.Blocks = append(stmt.Blocks, p.block())
	}
	if p.accept("else") {
		stmt.Else = p.block()
	}
	p.expectClosing("end", "if", line)
	return stmt
}

func (p *parser) repeatStatement(line int) Stmt {
	visible := len(p.scope.locals)
	p.scope.loops++
	stmt := &Repeat{Body: p.statements()}
	p.scope.loops--
	p.expectClosing("until", "repeat", line)
	stmt.Until = p.expression()
	p.scope.locals = p.scope.locals[:visible]
	return stmt
}

func (p *parser) forStatement(line int) Stmt {
	s := p.scope
	s.hidden += forState
	defer func() { s.hidden -= forState }()

	names := p.newLocal(nil, p.name())
	if p.accept("=") {
		loop := &NumericFor{Name: names[0], Start: p.expression(), Step: Number(1)}
		p.expect(",")
		if loop.Limit = p.expression(); p.accept(",") {
			loop.Step = p.expression()
		}
		p.expect("do")
		loop.Line = p.lastLine
		loop.Body = p.loopBody("for", line, loop.Name)
		return loop
	}
	if p.token.kind != "," && p.token.kind != "in" {
		p.fail("'=' or 'in' expected")
	}
	for p.accept(",") {
		names = p.newLocal(names, p.name())
	}
	p.expect("in")
	loop := &GenericFor{Names: names, Line: p.line}
	loop.Values = p.expressions()
	p.expect("do")
	loop.Body = p.loopBody("for", line, names...)
	return loop
}
