package syntax

import (
	"math"

	"github.com/tenon-server/tenon/lua/internal/number"
)

const unaryPrecedence = 8

// binaryOperator returns the operator that a token is, and how tightly it binds.
// The precedence is zero for any other token.
func binaryOperator(k kind) (op Op, precedence int) {
	switch k {
	case "or":
		return Or, 1
	case "and":
		return And, 2
	case "==":
		return Equal, 3
	case "~=":
		return NotEqual, 3
	case "<":
		return Less, 3
	case "<=":
		return LessEqual, 3
	case ">":
		return Greater, 3
	case ">=":
		return GreaterEqual, 3
	case "..":
		return Concat, 5
	case "+":
		return Add, 6
	case "-":
		return Sub, 6
	case "*":
		return Mul, 7
	case "/":
		return Div, 7
	case "%":
		return Mod, 7
	case "^":
		return Pow, 10
	}
	return 0, 0
}

func (p *parser) expression() Expr { return p.tighterThan(0) }

func (p *parser) expressions() []Expr {
	first := p.expression()
	if p.token.kind != "," {
		return []Expr{first}
	}
	list := append(make([]Expr, 0, 4), first)
	for p.accept(",") {
		p.readHere(list[len(list)-1])
		list = append(list, p.expression())
	}
	return list
}

// readHere moves the line of a variable to the token just read. Lua reads a
// variable only when it sees what the value is for, and reports that line.
func (p *parser) readHere(e Expr) {
	switch e := e.(type) {
	case *Index:
		e.Line = p.lastLine
	case *Global:
		e.Line = p.lastLine
	}
}

// tighterThan parses an expression whose operators bind more tightly than limit.
func (p *parser) tighterThan(limit int) Expr {
	p.descend()
	left := p.operand()
	for {
		op, precedence := binaryOperator(p.token.kind)
		if precedence <= limit {
			p.levels--
			return left
		}
		p.advance()
		p.readHere(left)
		if op == Concat || op == Pow { // these group to the right
			precedence--
		}
		right := p.tighterThan(precedence)
		if folded, ok := fold(op, left, right); ok {
			left = folded
		} else {
			left = &Binary{op, left, right, p.lastLine}
		}
	}
}

// fold does arithmetic on two numerals, unless it is invalid.
func fold(op Op, left, right Expr) (Number, bool) {
	a, leftOK := Bare(left).(Number)
	b, rightOK := Bare(right).(Number)
	if !leftOK || !rightOK || op > Pow || b == 0 && (op == Div || op == Mod) {
		return 0, false
	}
	result := number.Apply(number.Op(op), float64(a), float64(b))
	return Number(result), !math.IsNaN(result)
}

func (p *parser) unary(op Op) Expr {
	operand := p.tighterThan(unaryPrecedence)
	if n, ok := Bare(operand).(Number); ok && op == Negate {
		return -n
	}
	return &Unary{op, operand, p.lastLine}
}

func (p *parser) operand() Expr {
	switch first := p.token; {
	case first.kind == nameToken:
		return p.suffixed()
	case p.accept(numberToken):
		return Number(first.number)
	case p.accept(stringToken):
		return String(first.text)
	case p.accept("nil"):
		return Nil{}
	case p.accept("true"), p.accept("false"):
		return Bool(first.kind == "true")
	case p.accept("not"):
		return p.unary(Not)
	case p.accept("-"):
		return p.unary(Negate)
	case p.accept("#"):
		return p.unary(Length)
	case p.accept("function"):
		return p.function(p.line, false)
	case first.kind == "{":
		return p.table()
	case first.kind == "...":
		if !p.scope.vararg {
			p.fail("cannot use '...' outside a vararg function")
		}
		p.advance()
		p.scope.function.UsesVarargs = true
		return Varargs{}
	}
	return p.suffixed()
}

// suffixed parses a name or a parenthesis, with the indexes and calls after it.
func (p *parser) suffixed() Expr {
	var e Expr
	switch line := p.line; {
	case p.token.kind == nameToken:
		e = p.variable()
	case p.accept("("):
		inner := p.expression()
		p.expectClosing(")", "(", line)
		p.readHere(inner)
		e = &Paren{inner}
	default:
		p.fail("unexpected symbol")
	}
	for {
		switch {
		case p.accept("."):
			e = p.field(e)
		case p.accept("["):
			key := p.expression()
			p.expect("]")
			e = &Index{e, key, p.lastLine}
		case p.accept(":"):
			e = p.call(e, p.name())
		case p.token.kind == "(" || p.token.kind == "{" || p.token.kind == stringToken:
			e = p.call(e, "")
		default:
			return e
		}
	}
}

func (p *parser) field(object Expr) Expr {
	key := String(p.name())
	return &Index{object, key, p.lastLine}
}

func (p *parser) call(callee Expr, method string) Expr {
	call := &Call{Callee: callee, Method: method, Line: p.line}
	switch p.token.kind {
	case "(":
		if p.line != p.lastLine {
			p.fail("ambiguous syntax (function call x new statement)")
		}
		if p.advance(); p.token.kind != ")" {
			call.Args = p.expressions()
		}
		if p.expectClosing(")", "(", call.Line); len(call.Args) > 0 {
			p.readHere(call.Args[len(call.Args)-1])
		}
	case "{":
		call.Args = []Expr{p.table()}
	case stringToken:
		call.Args = []Expr{String(p.token.text)}
		p.advance()
	default:
		p.fail("function arguments expected")
	}
	return call
}

func (p *parser) table() Expr {
	table := &Table{Line: p.line}
	p.expect("{")
	var item Expr // the previous field, if it was an item of the list
	for p.token.kind != "}" {
		p.readHere(item)
		key := p.fieldKey()
		value := p.expression()
		table.Fields = append(table.Fields, Field{key, value, p.lastLine})
		if item = nil; key == nil {
			item = value
		}
		if !p.accept(",") && !p.accept(";") {
			break
		}
	}
	p.expectClosing("}", "{", table.Line)
	p.readHere(item)
	return table
}

// fieldKey parses "name =" or "[key] =", and returns nil if neither is next.
func (p *parser) fieldKey() Expr {
	var key Expr
	if p.token.kind == nameToken {
		if p.ahead = p.scan(); p.ahead.kind == "=" {
			key = String(p.name())
		}
	} else if p.accept("[") {
		key = p.expression()
		p.expect("]")
	}
	if key != nil {
		p.expect("=")
	}
	return key
}
