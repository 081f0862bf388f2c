package acl

import (
	"slices"
	"strings"
)

// absentNames are the commands and categories of Redis, its bundled modules and Valkey
// that Tenon lacks. Rules written for those servers name them, as in -debug. Such a rule
// is kept and has no effect, while a misspelled one is still refused.
var absentNames = strings.Fields(`
	asking clusterscan cluster commandlog debug failover hotkeys migrate module restore-asking trimslots
	client|capa client|import-source latency|graph memory|doctor memory|malloc-stats script|debug
	delex delifeq digest increx msetex xackdel xcfgset xdelex xidmprecord xnack
	hexpire hexpireat hexpiretime hgetdel hgetex hpersist hpexpire hpexpireat hpexpiretime hpttl hsetex httl
	arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext arop arring arscan arseek arset
	vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim
	bf. cf. cms. ft. json. tdigest. topk. ts.
	@array @bloom @cms @cuckoo @json @search @tdigest @timeseries @topk`)

// absent reports whether name is one of those, a subcommand of one, or a command of such a module.
func absent(name string) bool {
	return slices.ContainsFunc(absentNames, func(known string) bool {
		return name == known || strings.HasPrefix(name, known) && (name[len(known)] == '|' || strings.HasSuffix(known, "."))
	})
}
