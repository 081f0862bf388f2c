package acl

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine/glob"
)

// grants is a selector's patterns of keys, or of channels. The zero value allows nothing.
type grants struct {
	list  []grant
	place map[string]int // in list, by text
}

// grant is one pattern. One of channels has every access.
type grant struct {
	glob.Pattern
	text   string
	access Access
}

func (g grant) isTotal() bool { return g.text == "*" && g.access == Reads|Writes }

// isTotal reports whether everything is allowed. Such a grant always stands alone.
func (g *grants) isTotal() bool { return len(g.list) == 1 && g.list[0].isTotal() }

func (g *grants) clone() grants { return grants{slices.Clone(g.list), maps.Clone(g.place)} }

// add adds a pattern, or more access to one that is there. afterTotal is the error
// for one that could make no difference.
func (g *grants) add(text string, access Access, afterTotal error) error {
	pattern, err := glob.Compile(text)
	if err != nil {
		return ruleError(strings.TrimPrefix(err.Error(), "ERR "))
	}
	added := grant{pattern, text, access}
	if g.isTotal() && !added.isTotal() {
		return afterTotal
	}
	at, known := g.place[text]
	if known {
		added.access |= g.list[at].access
	}
	switch {
	case added.isTotal() || g.list == nil:
		*g = grants{[]grant{added}, map[string]int{text: 0}}
	case known:
		g.list[at] = added
	default:
		g.place[text], g.list = len(g.list), append(g.list, added)
	}
	return nil
}
