package stdlib

import (
	"strings"

	"github.com/tenon-server/tenon/lua/internal/pattern"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// searchArgs returns the arguments of find and match.
func searchArgs(t *vm.Thread) (subject, wanted string, from int) {
	subject, wanted = t.StringArg(1), t.StringArg(2)
	t.Work(len(wanted))
	return subject, wanted, min(max(fromStart(t.OptionalInteger(3, 1), subject)-1, 0), len(subject))
}

func pushCaptures(m *pattern.Matcher, count, start, end int) int {
	for i := range count {
		m.Thread.Push(m.Capture(i, start, end))
	}
	return count
}

func find(t *vm.Thread) int {
	subject, wanted, from := searchArgs(t)
	if vm.Truthy(t.Arg(4)) || pattern.IsPlain(vm.CString(wanted)) {
		start := indexFrom(t, subject, wanted, from)
		if start < 0 {
			return t.Return(vm.Nil)
		}
		return t.ReturnInt(start+1) + t.ReturnInt(start+len(wanted))
	}
	m := pattern.Matcher{Thread: t, Subject: subject}
	m.SetPattern(wanted)
	start, end := m.Find(from)
	if end == pattern.NoMatch {
		return t.Return(vm.Nil)
	}
	return t.ReturnInt(start+1) + t.ReturnInt(end) + pushCaptures(&m, m.Captures(), start, end)
}

// indexFrom is strings.Index, in windows that it polls between.
func indexFrom(t *vm.Thread, subject, wanted string, from int) int {
	for step := max(256<<10, len(wanted)); from+len(wanted) <= len(subject); from += step {
		window := subject[from:min(from+step+len(wanted), len(subject))]
		if i := strings.Index(window, wanted); i >= 0 {
			t.Work(i)
			return from + i
		}
		t.Work(len(window))
	}
	return -1
}

func match(t *vm.Thread) int {
	subject, wanted, from := searchArgs(t)
	m := pattern.Matcher{Thread: t, Subject: subject}
	m.SetPattern(wanted)
	start, end := m.Find(from)
	if end == pattern.NoMatch {
		return t.Return(vm.Nil)
	}
	return pushCaptures(&m, max(m.Captures(), 1), start, end)
}

func matchAll(t *vm.Thread) int {
	subject, wanted, from := t.StringArg(1), vm.CString(t.StringArg(2)), 0
	return t.Return(t.NewClosure(func(t *vm.Thread) int {
		var m pattern.Matcher // a literal would be built aside, and it is large
		m.Thread, m.Subject, m.Pattern = t, subject, wanted
		start, end := m.Find(from)
		if end == pattern.NoMatch {
			return 0
		}
		from = max(end, start+1)
		return pushCaptures(&m, max(m.Captures(), 1), start, end)
	}, t.Arg(1), t.Arg(2)))
}

func substitute(t *vm.Thread) int {
	subject := t.StringArg(1)
	m := pattern.Matcher{Thread: t, Subject: subject}
	m.SetPattern(t.StringArg(2))
	limit := t.OptionalInt(4, len(subject)+1)
	template, isTemplate := t.ToString(t.Arg(3))
	_, isTable := vm.AsTable(t.Arg(3))
	_, isFunction := t.Arg(3).(*vm.Function)
	t.ArgCheck(isTemplate || isTable || isFunction, 3, "string/function/table expected")

	text := t.OpenBuffer()
	count, copied := 0, 0
	if m.Anchored {
		limit = min(limit, 1)
	}
	for from := 0; count < limit; count++ {
		start, end := m.Find(from)
		if end == pattern.NoMatch {
			break
		}
		if text.Add(subject[copied:start]); isTemplate {
			expand(&m, text, template, start, end)
		} else {
			text.Add(replacement(&m, isTable, start, end))
		}
		copied, from = end, max(end, start+1)
	}
	text.Add(subject[copied:])
	return t.Return(text.Close()) + t.ReturnInt(count)
}

// expand appends a template, with the captures in place of "%1" and the like.
func expand(m *pattern.Matcher, text *vm.Buffer, template string, start, end int) {
	for {
		literal, rest, escaped := strings.Cut(template, "%")
		m.Thread.Work(50 + len(literal))
		text.Add(literal)
		switch {
		case !escaped:
			return
		case rest == "":
			text.AddByte(0) // Lua reads the end of its C string
			return
		case rest[0] == '0':
			text.Add(m.Subject[start:end])
		case rest[0]-'0' <= 9:
			capture, _ := m.Thread.ToString(m.Capture(int(rest[0]-'1'), start, end))
			text.Add(capture)
		default:
			text.AddByte(rest[0])
		}
		template = rest[1:]
	}
}

// replacement returns what gsub's table or function gives for a match.
func replacement(m *pattern.Matcher, fromTable bool, start, end int) string {
	t := m.Thread
	var v vm.Value
	if fromTable {
		v = t.Index(t.Arg(3), m.Capture(0, start, end))
	} else {
		t.Push(t.Arg(3))
		t.Call(pushCaptures(m, max(m.Captures(), 1), start, end), 1)
		v = t.Pop()
	}
	if !vm.Truthy(v) {
		return m.Subject[start:end]
	}
	s, ok := t.ToString(v)
	if !ok {
		t.Errorf("invalid replacement value (a %s)", vm.TypeName(v))
	}
	t.Work(50 + len(s))
	return s
}
