package fidelity

import (
	"fmt"
	"slices"
	"strings"
)

// kind is the type that a variable or expression is meant to have. A few have
// another, so that errors are compared too.
type kind int

const (
	aNumber kind = iota
	aString
	aTable
	aFunction
	anything
)

type variable struct {
	name string
	kind kind
}

// program writes a random program that ends: loops are short, and calls use fuel.
type program struct {
	dice
	scope  []variable
	names  int
	loops  int
	vararg bool
}

func writeProgram(d dice) string {
	p := &program{dice: d, vararg: true}
	var text strings.Builder
	for k := range anything + 1 {
		text.WriteString(p.declaration(k, 1))
	}
	for range 2 {
		text.WriteString("try(" + p.function(3) + ", " + p.list(1) + ")\n")
	}
	return text.String() + p.logScope()
}

// writeTopLevel writes functions at a script's top level, where the compiler makes
// them once. Some have more constants than an instruction can name.
func writeTopLevel(d dice) string {
	p := &program{dice: d}
	var text strings.Builder
	for k, value := range []string{"7", "'text'", "{1, 2, x = 3}", "select", "KEYS"} {
		text.WriteString("local " + p.declare(kind(k)) + " = " + value + "\n")
	}
	for range 3 {
		name := p.declare(aFunction)
		function := p.function(2)
		if p.oneIn(4) {
			function = strings.Replace(function, ")", ") "+strings.Repeat("type(1) ", 250), 1)
		}
		text.WriteString("local function " + name + strings.TrimPrefix(function, "function") + "\ntry(" + name + ", 1, 'two')\n")
	}
	return text.String() + p.logScope()
}

// writeDamagedProgram compiles a program that has lost or gained a few characters.
func writeDamagedProgram(d dice) string {
	source := (&program{dice: d, vararg: true}).block(2)
	at := d.IntN(len(source) + 1)
	insertion := d.pick("", "", "\n", "\r\n", "\x01", " end ", " break ", " return ", " local ", " goto ", " until ",
		d.word(`( ) { } [ ] [[ ]] [= [=[ ]=] -- --[[ ' " \ \300 . .. ... : :: ; , = ~ ~= # 1e 0x 3..4 1e+ é $`))
	source = source[:at] + insertion + source[min(at+d.IntN(4), len(source)):]
	return "log(loadstring(" + quote(source) + d.pick("", "", ", '=name'", ", '@file.lua'") + "))"
}

// quote writes bytes as a Lua string.
func quote(text string) string {
	var quoted strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03d`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return "'" + quoted.String() + "'"
}

func (p *program) anyKind() kind { return kind(p.IntN(int(anything) + 1)) }

// gap is sometimes a line break, which moves the lines of errors.
func (p *program) gap() string { return p.pick(" ", " ", " ", " ", " ", "\n") }

func (p *program) declare(k kind) string {
	p.names++
	name := fmt.Sprint("v", p.names)
	if len(p.scope) > 0 && p.oneIn(8) {
		name = p.scope[p.IntN(len(p.scope))].name
	}
	p.scope = append(slices.DeleteFunc(slices.Clone(p.scope), func(v variable) bool { return v.name == name }), variable{name, k})
	return name
}

// variable returns a visible variable of a kind, or nothing.
func (p *program) variable(k kind) string {
	for _, i := range p.Perm(len(p.scope)) {
		if k == anything || p.scope[i].kind == k {
			return p.scope[i].name
		}
	}
	return ""
}

func (p *program) logScope() string {
	var names []string
	for _, v := range p.scope[max(0, len(p.scope)-8):] {
		names = append(names, v.name)
	}
	return "log(" + strings.Join(names, ", ") + ");\n"
}

// block writes statements, in a scope that starts with what enter declares.
func (p *program) block(depth int, enter ...func()) string {
	scope := p.scope
	for _, f := range enter {
		f()
	}
	text := p.some(4, "", func() string { return p.statement(depth) }) + p.logScope()
	if p.loops > 0 && p.oneIn(6) {
		text += "break\n"
	} else if p.oneIn(8) {
		text += "return " + p.list(depth) + "\n"
	}
	p.scope = scope
	return text
}

func (p *program) loopBody(depth int, enter ...func()) string {
	p.loops++
	defer func() { p.loops-- }()
	return "if spent() then break end\n" + p.block(depth, enter...)
}

func (p *program) declaration(k kind, depth int) string {
	value := p.expression(k, depth)
	return "local " + p.declare(k) + " =" + p.gap() + value + ";\n"
}

func (p *program) statement(depth int) string {
	if depth <= 0 {
		return p.simpleStatement(1)
	}
	depth--
	var first, second string
	switch p.IntN(20) {
	case 0, 1:
		return "if " + p.condition(depth+1) + " then\n" + p.block(depth) +
			p.some(1, "", func() string { return "elseif " + p.condition(1) + " then\n" + p.block(depth) }) +
			p.some(1, "", func() string { return "else\n" + p.block(depth) }) + "end\n"
	case 2:
		return "while " + p.condition(depth) + " do\n" + p.loopBody(depth) + "end\n"
	case 3:
		scope := p.scope
		defer func() { p.scope = scope }()
		return "repeat " + p.declaration(p.anyKind(), depth) + "do " + p.loopBody(depth) + "end until " + p.condition(depth+1) + ";\n"
	case 4:
		bounds := p.pick("1, 3", "3, 1, -1", "0.5, 2", "'1', '2'", "1, #"+p.operand(aTable, 1),
			p.expression(aNumber, 1)+", "+p.expression(aNumber, 1)+", "+p.expression(aNumber, 0))
		body := p.loopBody(depth, func() { first = p.declare(aNumber) })
		return "for " + first + " = " + bounds + " do\n" + body + "end\n"
	case 5:
		table := p.expression(aTable, 1)
		iterator := p.pick("pairs("+table+")", "ipairs("+table+")", "next, "+table, "("+p.expression(aString, 1)+"):gmatch('(.)()')",
			"coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i, -i) end end)")
		body := p.loopBody(depth, func() { first, second = p.declare(anything), p.declare(anything) })
		return "for " + first + ", " + second + " in " + iterator + " do\n" + body + "end\n"
	case 6:
		return "do\n" + p.block(depth) + "end\n"
	case 7:
		return "local function " + p.declare(aFunction) + strings.TrimPrefix(p.function(depth), "function") + "\n"
	case 8:
		return "try(" + p.function(depth) + p.some(2, "", func() string { return ", " + p.expression(anything, 1) }) + ");\n"
	case 9:
		return "do local co = coroutine.create(" + p.function(depth) + ")\n" +
			p.some(3, "", func() string { return "log(coroutine.resume(co, " + p.list(1) + ")) log(coroutine.status(co))\n" }) + "end\n"
	case 10:
		return "log(xpcall(" + p.function(depth) + ", " + p.pick("log", "function(e) return e, 2 end", "function() end") + "));\n"
	}
	return p.simpleStatement(depth + 1)
}

func (p *program) simpleStatement(depth int) string {
	switch p.IntN(16) {
	case 0, 1, 2:
		return p.declaration(p.anyKind(), depth)
	case 3:
		values := p.list(depth)
		return "local " + p.declare(anything) + ", " + p.declare(anything) + ", " + p.declare(anything) + " = " + values + ";\n"
	case 4, 5, 6, 7:
		k := p.anyKind()
		return p.target(k) + " =" + p.gap() + p.expression(k, depth) + ";\n"
	case 8, 9:
		a, b := p.anyKind(), p.anyKind()
		return p.target(a) + ", " + p.target(b) + p.pick("", ", "+p.target(anything)) + " = " +
			p.expression(a, depth) + ", " + p.expression(b, depth) + ";\n"
	case 10:
		table := p.operand(aTable, 0)
		return p.pick(table+"[#"+table+"+1] = "+p.expression(anything, p.IntN(2)),
			"table.insert("+table+", "+p.pick("", "1, ", "2, ")+"("+p.expression(anything, 1)+"))",
			"log(table.remove("+table+p.pick("", ", 1")+"))") + ";\n"
	case 11:
		return p.call(depth) + ";\n"
	case 12:
		return p.pick("log(coroutine.yield("+p.list(0)+"))", "error("+p.expression(anything, 0)+p.pick("", ", 0", ", 2", ", 3")+")",
			"assert("+p.list(1)+")", p.word("undefined KEYS string.x")+" = 1", "log(arg)") + ";\n"
	}
	return "log(" + p.list(depth) + ");\n"
}

func (p *program) target(k kind) string {
	if name := p.variable(k); name != "" && k != anything && !p.oneIn(4) {
		return name
	}
	return p.index(1)
}

func (p *program) function(depth int) string {
	loops, vararg := p.loops, p.vararg
	defer func() { p.loops, p.vararg = loops, vararg }()
	p.loops, p.vararg = 0, p.oneIn(3)
	var params []string
	var results string
	body := p.block(depth, func() {
		for range p.IntN(3) {
			params = append(params, p.declare(anything))
		}
		results = p.list(depth)
	})
	if p.vararg {
		params = append(params, "...")
	}
	return "function(" + strings.Join(params, ", ") + ") if spent() then return 0 end do\n" + body + "end return " + results + " end"
}

func (p *program) list(depth int) string {
	return p.some(2, "", func() string { return p.expression(anything, depth) + "," + p.gap() }) + p.expression(anything, depth)
}

// operand is an expression that can be indexed or called.
func (p *program) operand(k kind, depth int) string {
	if name := p.variable(k); name != "" && !p.oneIn(5) {
		return name
	}
	return "(" + p.expression(k, depth-1) + ")"
}

func (p *program) index(depth int) string {
	return p.operand(aTable, depth) + p.pick(".a", ".b", p.gap()+".c", "[1]", "[2]", "["+p.key(depth-1)+"]")
}

func (p *program) key(depth int) string {
	return p.pick(p.word("1 2 3 4 7 0 -1 1.5 'a' 'b' true"), "key("+p.expression(anything, depth)+")")
}

func (p *program) call(depth int) string {
	args := "(" + p.pick("", p.list(depth-1)) + ")"
	if p.oneIn(8) {
		return p.operand(aTable, depth) + p.pick("", ":a", ".b") + args
	}
	return p.operand(aFunction, depth) + args
}

func (p *program) condition(depth int) string {
	if depth <= 0 {
		return p.expression(anything, 0)
	}
	switch k := kind(p.IntN(2)); p.IntN(6) {
	case 0:
		return "not " + p.operand(anything, depth)
	case 1, 2:
		return p.pick("(", "not (") + p.condition(depth-1) + p.gap() + p.word("and or") + " " + p.condition(depth-1) + ")"
	case 3:
		return p.expression(anything, depth-1) + " " + p.word("== ~=") + " " + p.expression(anything, depth-1)
	default:
		return p.expression(k, depth-1) + " " + p.word("< <= > >= ==") + p.gap() + p.expression(k, depth-1)
	}
}

func (p *program) expression(k kind, depth int) string {
	if k != anything && p.oneIn(40) {
		k = p.anyKind()
	}
	if name := p.variable(k); name != "" && (p.oneIn(4) || depth <= 0 && !p.oneIn(3)) {
		return name
	}
	if depth > 0 && p.oneIn(10) {
		return "(" + p.condition(depth-1) + " and " + p.expression(k, depth-1) + " or " + p.expression(k, depth-1) + ")"
	}
	switch k {
	case aNumber:
		return p.number(depth)
	case aString:
		if depth <= 0 {
			return p.word(`'' 'a' "b" 'ab' '10' '0x10' '1e1' '-0' [[long]] '\0z' '\200'`)
		}
		part := func() string { return p.expression(kind(p.IntN(2)), depth-1) }
		return p.pick("cut("+part()+" .. "+part()+p.some(2, "", func() string { return p.gap() + ".. " + part() })+")",
			"type("+p.operand(anything, depth)+")", p.operand(aString, depth)+":"+p.word("upper() sub(2) reverse() sub(-2,-2)"))
	case aTable:
		return p.table(depth)
	case aFunction:
		if depth <= 0 {
			return p.pick("log", "function(...) return ... end", "function() end")
		}
		return p.function(depth - 1)
	}
	return p.anything(depth)
}

func (p *program) number(depth int) string {
	if depth <= 0 {
		return p.word("0 1 1 2 2 3 4 7 10 0.5 0.1 255 1e15 0x10 2^53 1e308")
	}
	switch p.IntN(8) {
	case 0:
		return "- " + p.operand(aNumber, depth)
	case 1:
		return "#" + p.operand(aString+kind(p.IntN(2)), depth)
	case 2:
		return "(" + p.number(depth-1) + ")^" + p.word("2 3 -1 0.5")
	}
	text := p.expression(aNumber, depth-1) + p.gap() + p.word("+ + - - * * / %") + p.gap() + p.expression(aNumber, depth-1)
	return p.pick(text, "("+text+")")
}

func (p *program) table(depth int) string {
	if depth <= 0 {
		return p.word("{} {1,2,3} {a=1,b='x'} {1,nil,3} {'a','b',c={}}")
	}
	if p.oneIn(5) {
		events := strings.Fields("__index __newindex __call __add __sub __mul __div __mod __pow __unm __concat __eq __lt __le __len")
		return "setmetatable(" + p.table(depth-1) + ", {" + p.some(6, ", ", func() string {
			event := p.pick(events...)
			if strings.HasSuffix(event, "index") && p.oneIn(2) {
				return event + " = " + p.expression(aTable, 0)
			}
			return event + " = " + p.expression(aFunction, depth-1)
		}) + "})"
	}
	filler := ""
	if p.oneIn(30) {
		filler = strings.Repeat(p.word("1, nil, z=1,"), 45+p.IntN(60))
	}
	return "{" + filler + p.some(5, ","+p.gap(), func() string {
		return p.pick("", "", "", p.word("a b c d e")+" = ", "["+p.word("1 2 5 'a' 1.5 true")+"] = ") + p.expression(anything, depth-1)
	}) + "}"
}

func (p *program) anything(depth int) string {
	switch choice := p.IntN(14); {
	case choice == 0 && p.vararg:
		return p.word("... ... (...) select('#',...)")
	case choice <= 1:
		return p.word("nil true false")
	case choice > 8 || depth <= 0:
		return p.expression(kind(p.IntN(int(anything))), depth)
	case choice <= 3:
		return p.index(depth)
	case choice <= 5:
		return p.pick(p.call(depth), "("+p.call(depth)+")", "unpack("+p.expression(aTable, depth-1)+")")
	case choice == 6:
		return "(" + p.operand(aTable, depth) + " " + p.word("+ - * / % ^ .. < <= > ==") + " " + p.operand(anything, depth) + ")"
	}
	return "(" + p.condition(depth) + ")"
}
