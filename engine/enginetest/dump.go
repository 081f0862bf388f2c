package enginetest

import (
	"slices"
	"strconv"
	"strings"
)

// Fidelity says how much of a server's state Dump shows.
type Fidelity uint8

// The fidelities, from the highest.
const (
	// Identical shows all that a rollback must restore.
	Identical Fidelity = iota
	// Replayed leaves out when a stream's consumers were last seen, which the log does not keep.
	Replayed
	// Portable leaves out all times, and how streams are laid out in memory.
	Portable
	// Stored also leaves out a group's lag, which Redis and Valkey work out differently.
	Stored
)

// Dump describes every key of the first few databases, a line each. It leaves the
// connection in database 0.
func (c *Conn) Dump(databases int, fidelity Fidelity) (lines []string) {
	c.t.Helper()
	for db := databases - 1; db >= 0; db-- {
		c.Expect("+OK", "SELECT", strconv.Itoa(db))
		for _, key := range c.Do("KEYS", "*").Sorted(1).Strings() {
			expiry := c.Do("PEXPIRETIME", key).Text
			if fidelity >= Portable && expiry != "-1" {
				expiry = "expires"
			}
			kind := c.Do("TYPE", key).Text
			lines = append(lines, strings.Join([]string{strconv.Itoa(db), strconv.Quote(key), kind, expiry, c.value(key, kind, fidelity).String()}, " "))
		}
	}
	return lines
}

func (c *Conn) value(key, kind string, fidelity Fidelity) Reply {
	switch kind {
	case "hash":
		return c.Do("HGETALL", key).Sorted(2)
	case "list":
		return c.Do("LRANGE", key, "0", "-1")
	case "set":
		return c.Do("SMEMBERS", key).Sorted(1)
	case "zset":
		return c.Do("ZRANGE", key, "0", "-1", "WITHSCORES")
	case "stream":
		return scrub(c.Do("XINFO", "STREAM", key, "FULL", "COUNT", "0"), fidelity)
	default:
		return c.Do("GET", key)
	}
}

var newerThanRedis7 = []string{"idmp-duration", "idmp-maxsize", "pids-tracked", "iids-tracked", "iids-added", "iids-duplicates", "nacked-count"}

// scrub blanks the fields of XINFO STREAM FULL that are beyond the fidelity.
func scrub(r Reply, fidelity Fidelity) Reply {
	hidden := map[Fidelity][]string{
		Replayed: {"seen-time", "active-time"},
		Portable: {"seen-time", "active-time", "radix-tree-keys", "radix-tree-nodes"},
		Stored:   {"seen-time", "active-time", "radix-tree-keys", "radix-tree-nodes", "lag"},
	}[fidelity]
	for i := 1; i < len(r.Items); i++ {
		if name := r.Items[i-1].Text; r.Items[i].Type == ':' && slices.Contains(newerThanRedis7, name) {
			r.Items, i = slices.Delete(r.Items, i-1, i+1), i-1
			continue
		}
		switch name := r.Items[i-1].Text; {
		case slices.Contains(hidden, name):
			r.Items[i] = Reply{Type: '_', Null: true}
		case name == "pending" && fidelity >= Portable:
			for _, entry := range r.Items[i].Items { // it ends with a time and a count
				entry.Items[len(entry.Items)-2].Text = "0"
			}
		case name == "groups" || name == "consumers":
			for k, item := range r.Items[i].Items {
				r.Items[i].Items[k] = scrub(item, fidelity)
			}
		}
	}
	return r
}

// Difference returns the first lines at which two dumps differ, or nothing.
func Difference(got, want []string) string {
	got, want = append(slices.Clip(got), "(no more keys)"), append(slices.Clip(want), "(no more keys)")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			at := 0
			for at < min(len(got[i]), len(want[i])) && got[i][at] == want[i][at] {
				at++
			}
			around := func(line string) string {
				return line[:min(len(line), 40)] + " … " + line[max(0, at-200):min(len(line), at+200)]
			}
			return "\n got: " + around(got[i]) + "\nwant: " + around(want[i])
		}
	}
	return ""
}
