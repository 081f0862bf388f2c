// Package syntax parses Lua 5.1 into a tree whose names are resolved. It accepts
// what Redis accepts, and refuses the rest in the same words.
package syntax

// Function is a function's definition, or a whole chunk.
type Function struct {
	Params []*Local
	// Arg is the local "arg" that a vararg function has, and nil in a chunk.
	Arg *Local
	// UsesVarargs reports that "..." occurs in the body.
	UsesVarargs bool
	Upvalues    []*Local
	Body        Block
	Line        int
	// Tokens is its length, without that of its inner functions.
	Tokens int
}

// Local is a local variable.
type Local struct {
	Name string
	// Captured reports that an inner function uses the variable.
	Captured bool
	// Used reports that any expression names the variable.
	Used bool
	// Assigned reports that a statement other than its declaration sets the variable.
	Assigned bool
	// Shared reports that an inner function does.
	Shared bool
	// Global marks one of Options.Params.
	Global bool

	// The rest is for the compiler to fill in.
	Register int
	// Constant is one more than the index of the variable's value, if that is known.
	Constant int
	// Numeric reports that the variable starts as a number.
	Numeric bool
}

// Block is a list of statements.
type Block []Stmt

// Expr is an expression. Where it has a Line, that is the line which an error in
// it reports.
type Expr interface{ expr() }

// The expressions.
type (
	// Nil is the literal nil.
	Nil struct{}
	// Bool is the literal true or false.
	Bool bool
	// Number is a numeral, or arithmetic on numerals.
	Number float64
	// String is a string literal.
	String string
	// Varargs is "...".
	Varargs struct{}

	// Upvalue is a local of an enclosing function.
	Upvalue struct{ *Local }
	// Global is a name that is not a local.
	Global struct {
		Name string
		Line int
	}
	// Index is Object[Key].
	Index struct {
		Object, Key Expr
		Line        int
	}
	// Call is Callee(Args), or Callee:Method(Args).
	Call struct {
		Callee Expr
		Method string
		Args   []Expr
		Line   int
	}
	// Paren is an expression in parentheses, which gives exactly one value and
	// cannot be assigned to.
	Paren struct{ Inner Expr }
	// Unary is Op Operand.
	Unary struct {
		Op      Op
		Operand Expr
		Line    int
	}
	// Binary is Left Op Right.
	Binary struct {
		Op          Op
		Left, Right Expr
		Line        int
	}
	// Table is a table constructor.
	Table struct {
		Fields []Field
		Line   int
	}
)

// Field is an entry of a table constructor. An item of its list has no Key.
type Field struct {
	Key, Value Expr
	Line       int
}

// Op is an operator.
type Op uint8

// The operators. The arithmetic ones come first, with the values of number.Op.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Mod
	Pow
	Concat
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	And
	Or
	Negate
	Not
	Length
)

// Stmt is a statement. A *Call is one too.
type Stmt interface{ stmt() }

// The statements.
type (
	// Declare is "local Names = Values".
	Declare struct {
		Names  []*Local
		Values []Expr
	}
	// DeclareFunction is "local function Name", whose body sees Name.
	DeclareFunction struct {
		Name     *Local
		Function *Function
	}
	// Assign is "Targets = Values".
	Assign struct {
		Targets, Values []Expr
		Line            int
	}
	// If is a chain of conditions, each with its block.
	If struct {
		Conditions []Expr
		Blocks     []Block
		Else       Block
	}
	// While is a while loop.
	While struct {
		Condition Expr
		Body      Block
	}
	// Repeat is a repeat loop, whose condition sees the body's locals.
	Repeat struct {
		Body  Block
		Until Expr
	}
	// NumericFor is "for Name = Start, Limit, Step".
	NumericFor struct {
		Name               *Local
		Start, Limit, Step Expr
		Body               Block
		Line               int
	}
	// GenericFor is "for Names in Values".
	GenericFor struct {
		Names  []*Local
		Values []Expr
		Body   Block
		Line   int
	}
	// Return is a return statement.
	Return struct{ Values []Expr }
	// Break leaves the innermost loop.
	Break struct{}
)

func (Nil) expr()       {}
func (Bool) expr()      {}
func (Number) expr()    {}
func (String) expr()    {}
func (Varargs) expr()   {}
func (*Local) expr()    {}
func (Upvalue) expr()   {}
func (*Global) expr()   {}
func (*Index) expr()    {}
func (*Call) expr()     {}
func (*Paren) expr()    {}
func (*Unary) expr()    {}
func (*Binary) expr()   {}
func (*Table) expr()    {}
func (*Function) expr() {}

func (*Call) stmt()            {}
func (Block) stmt()            {}
func (*Declare) stmt()         {}
func (*DeclareFunction) stmt() {}
func (*Assign) stmt()          {}
func (*If) stmt()              {}
func (*While) stmt()           {}
func (*Repeat) stmt()          {}
func (*NumericFor) stmt()      {}
func (*GenericFor) stmt()      {}
func (*Return) stmt()          {}
func (Break) stmt()            {}

// Bare returns e without its parentheses.
func Bare(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.Inner
	}
}
