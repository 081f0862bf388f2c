package fidelity

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// writeTableOperations changes one table in many ways, and records its length and
// order on the way.
func writeTableOperations(d dice) string {
	index := func() string { return strconv.Itoa(d.IntN(1 << d.IntN(7))) }
	key := func() string {
		return d.pick(index(), index(), index(), "'k"+index()+"'", index()+".5", "-"+index(), "true", "2^40")
	}
	value := func() string { return d.pick(index(), index(), "nil") }
	return "local t = {" + d.some(20, ",", func() string { return d.pick(value(), value(), "["+key()+"]="+value()) }) + "}\n" +
		d.some(60, "\n", func() string {
			return d.pick("t["+key()+"] = "+value(), "t["+key()+"] = "+value(), "rawset(t, "+key()+", "+value()+")",
				"t[#t+1] = "+value(), "t[#t] = nil", "t.k"+index()+" = "+value(), "log(#t)", "log(t)",
				"table.insert(t, "+d.pick("", index()+", ", "-1, ")+value()+")", "log(table.remove(t"+d.pick("", ", "+index())+"))",
				"try(table.sort, t"+d.pick("", ", function(a, b) return (a or 0) % 4 < (b or 0) % 4 end", ", function(a, b) return a ~= b end")+")",
				"for k in pairs(t) do if k == "+key()+" then t[k] = nil end end", "log(table.maxn(t), unpack(t))")
		}) + "\nlog(t)"
}

// numeral returns an expression for a number, often an awkward one.
func numeral(d dice) string {
	f := d.NormFloat64() * math.Pow(10, float64(d.IntN(24)-6))
	return d.pick(strconv.Itoa(d.IntN(300)-40), strconv.Itoa(d.IntN(5)), strconv.FormatFloat(f, 'g', 1+d.IntN(17), 64),
		strconv.FormatFloat(math.Round(f), 'f', -1, 64), fmt.Sprintf("(%s2^%d%+d)", d.pick("", "-"), d.IntN(66), d.IntN(3)-1),
		d.word("0.5 1.5 2.5 0.1 1e100 1e-300 5e-324 1.7976931348623157e308 (1/0) (-1/0) (0/0) tonumber('-0') 99999.95 1e14 1e15"))
}

func text(d dice) string {
	return d.some(8, "", func() string {
		return d.pick("a", "a", "b", "B", "1", "23", " ", "(", ")", "-", "%", ".", "]", "\x00", "\n", "é", "\"", "/")
	})
}

// anyValue returns an expression for a value of any type.
func anyValue(d dice, depth int) string {
	if depth == 0 || d.oneIn(3) {
		return d.pick(numeral(d), quote(text(d)), strconv.Itoa(d.IntN(9)-2), d.word("true false nil cjson.null '2' {} log"))
	}
	item := func() string { return anyValue(d, depth-1) }
	field := func() string {
		return "[" + d.pick(quote(text(d)), quote(text(d)), d.word("1 2 3 12 30 0 1.5 2^40 true")) + "]=" + item()
	}
	return "{" + d.pick(d.some(5, ",", item), d.some(5, ",", field), d.some(20, ",", func() string { return anyValue(d, 0) })) + "}"
}

// libraryCall calls any function of the library with any arguments.
func libraryCall(d dice) string {
	name := d.word(`assert error setmetatable ipairs pairs next rawequal rawget select tonumber type unpack
		xpcall loadstring string.byte string.char string.find string.len string.lower string.upper string.reverse
		string.sub string.match string.gsub table.concat table.getn table.maxn table.remove table.foreach
		table.foreachi table.setn table.sort math.abs math.ceil math.floor math.fmod math.frexp math.ldexp math.max
		math.min math.modf math.sqrt math.deg math.rad bit.tobit bit.bnot bit.band bit.bor bit.bxor bit.lshift
		bit.rshift bit.arshift bit.rol bit.ror bit.bswap bit.tohex coroutine.create coroutine.status coroutine.resume
		redis.sha1hex redis.status_reply redis.error_reply ('text'):sub ('text'):byte ('text'):find`)
	return name + "(" + d.some(4, ", ", func() string { return anyValue(d, d.IntN(2)) }) + ")"
}

func numberCall(d dice) string {
	spelling := quote(d.some(5, "", func() string {
		return d.pick(d.word("0 1 12 9 0x . . e E - + p f z inf nan 1e5 99999999999999999"), " ", "\x00")
	}))
	return d.pick("tostring("+numeral(d)+"), "+numeral(d)+" .. ''", "tonumber("+spelling+")", spelling+" + 0",
		"tonumber("+spelling+", "+d.word("2 8 16 36")+")", "redis.call('ECHO', "+numeral(d)+")",
		"tonumber("+numeral(d)+") "+d.word("+ - * / %")+" "+numeral(d),
		"math.randomseed("+numeral(d)+"), math.random(), math.random(100), math.random(-5, 1e6)")
}

func formatCall(d dice) string {
	var args []string
	format := d.some(3, "|", func() string {
		verb := d.word("d i u o x X e E f g G g c s s q % z")
		args = append(args, numeral(d))
		if (verb == "s" || verb == "q") && !d.oneIn(4) || d.oneIn(30) {
			args[len(args)-1] = d.pick(quote(text(d)), quote(strings.Repeat(text(d), 20)))
		}
		return "%" + d.some(3, "", func() string { return d.pick("-", "+", " ", "#", "0") }) +
			d.pick("", "", "1", "8", "25") + d.pick("", "", ".", ".0", ".1", ".3", ".14", ".17", ".60") + verb
	})
	return "string.format(" + strings.Join(append([]string{quote(format + d.pick("", "", "", "\x00é", "%", "%100d"))}, args...), ", ") + ")"
}

func patternOf(d dice, depth int) string {
	return d.some(4, "", func() string {
		switch {
		case depth > 0 && d.oneIn(5):
			return "(" + patternOf(d, depth-1) + ")"
		case d.oneIn(12):
			return d.pick(d.word("%b() %baa %f[%w] %f[^a] %f[%z] %1 %2 %0 ( ) [ ] % ^ $ %b %f"), "\x00")
		case d.oneIn(5):
			return "[" + d.pick("", "^") + d.some(3, "", func() string { return d.word("a b-z a- - ] %] %a %D %- 0-9 ^ %") }) + "1]" + d.pick("", "*", "+")
		}
		return d.word("a a b . . %a %d %s %w %l %u %p %c %x %z %A %S %W %. %% %(") + d.pick("", "", "*", "+", "-", "?")
	})
}

func patternCall(d dice) string {
	args := quote(text(d)+text(d)) + ", " + quote(d.pick("", "", "", "^")+patternOf(d, 2)+d.pick("", "", "", "$"))
	start := d.pick("", "", ", "+strconv.Itoa(d.IntN(30)-12))
	return d.pick("string.find("+args+start+")", "string.find("+args+", 1, true)", "string.match("+args+start+")",
		"string.gsub("+args+", "+d.pick("'<%0>'", "'%1%1'", "'%2'", "''", "'%%%x%'", "7", "log", "{a=1, b=false, B={}, [1]='one'}")+start+")",
		"(function() for a, b in string.gmatch("+args+") do log(a, b) end end)()")
}

func jsonText(d dice, depth int) string {
	str := func() string {
		return `"` + d.some(4, "", func() string {
			return d.pick("a", "key", "é", "\n", d.word(`\n \" \\ \/ \b \u0041 \u00e9 \u0000 \ud83d\ude00 \ufffd`), d.word(`b c d e f g h i j k l m \ud83d \ude00 \u12 \x`))
		}) + `"`
	}
	if depth == 0 || d.oneIn(3) {
		return d.pick(str(), strings.Trim(numeral(d), "()"), d.word("true false null 0 -0 1.50 1e3 -2E-2"), d.word("1 2 3 4 5 01 +1 0x1F 1. .5 - inf NaN -Infinity tru"))
	}
	item := func() string { return d.pick("", " ", "\t\r\n") + jsonText(d, depth-1) }
	return d.pick("["+d.some(5, ",", item)+"]", "{"+d.some(6, ",", func() string { return str() + ":" + item() })+"}")
}

// damaged sometimes changes a few bytes of data.
func damaged(d dice, data string) string {
	if !d.oneIn(4) {
		return data
	}
	at := d.IntN(len(data) + 1)
	return data[:at] + d.pick("", ",", ":", "]", "}", "\"", "\x00") + data[min(at+d.IntN(3), len(data)):]
}

func jsonCall(d dice) string {
	options := d.some(3, " ", func() string {
		return "log(j." + d.pick("encode_sparse_array("+d.word("true false 'on' nil,0 true,1,2 nil,-1")+")",
			d.word("encode_max_depth decode_max_depth encode_number_precision")+"("+d.word("1 2 3 3 7 14 nil 0")+")",
			d.word("encode_invalid_numbers decode_invalid_numbers encode_keep_buffer decode_array_with_array_mt")+"("+d.word("true true false 'off' 'null'")+")") + ")"
	})
	return "(function(j) " + options + " return " + d.pick("j.encode("+anyValue(d, 3)+")",
		"j.encode((log(j.decode("+quote(damaged(d, jsonText(d, 3)))+"))))") + " end)(cjson.new())"
}

func msgpackCall(d dice) string {
	packed := "log(cmsgpack.pack(" + d.some(3, ", ", func() string { return anyValue(d, 3) }) + "))"
	noise := quote(d.some(12, "", func() string {
		return d.pick("\x00", "\x01", "\x02", "\xa1k", "\x92", "\x81", string([]byte{byte(0xc0 + d.IntN(64))}))
	}))
	data := d.pick(packed, packed, packed+":sub(1, -2)", noise)
	return d.pick("cmsgpack.unpack("+data+")", "cmsgpack.unpack_one("+data+d.pick("", ", 1", ", 5")+")",
		"cmsgpack.unpack_limit("+data+", "+d.word("0 1 2 -1")+d.pick("", ", 1")+")")
}

func structCall(d dice) string {
	var args string
	format := quote(d.some(5, "", func() string {
		if d.oneIn(4) {
			return d.pick("<", ">", " ", "!", "!2", "!4", "x", d.word("< > !3 i33 z ="))
		}
		if d.oneIn(4) {
			args += ", " + quote(text(d))
			return d.word("s c c2 c0")
		}
		args += ", " + numeral(d)
		return d.word("b B h H l L T i I i1 I2 i3 I5 i7 i8 I8 I12 f d")
	}))
	return d.pick("struct.size("+format+")", "struct.unpack("+format+", log(struct.pack("+format+args+")))",
		"struct.unpack("+format+", "+quote(text(d)+text(d)+text(d))+d.pick("", ", 2", ", 0", ", 40")+")")
}
