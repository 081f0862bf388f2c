package aclcmd_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
)

func TestCategoriesAgreeWithValkey(t *testing.T) {
	peer, tenon := enginetest.StartPeer(t, enginetest.Valkey).Dial(t), enginetest.Start(t, enginetest.Options{}).Dial(t)
	ours, theirs := tenon.Do("COMMAND", "LIST").Strings(), peer.Do("COMMAND", "LIST").Strings()
	for _, category := range tenon.Do("ACL", "CAT").Strings() {
		got, want := tenon.Do("ACL", "CAT", category).Strings(), peer.Do("ACL", "CAT", category).Strings()
		for _, name := range ours {
			// Redis 7.2 does not count WAIT as blocking. HELP, and a bare parent, touch nothing.
			exempt := strings.HasPrefix(name, "wait") || strings.HasSuffix(name, "|help") || slices.Contains(ours, name+"|help")
			if in := slices.Contains(got, name); slices.Contains(theirs, name) && !exempt && in != slices.Contains(want, name) {
				t.Errorf("%s is in @%s: %v", name, category, in)
			}
		}
	}
}

// Random users judge random commands.
func TestKeyPermissionsAgreeWithValkey(t *testing.T) {
	peer, tenon := enginetest.StartPeer(t, enginetest.Valkey).Dial(t), enginetest.Start(t, enginetest.Options{}).Dial(t)
	r := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		rules := []string{"ACL", "SETUSER", "ada", "reset", "+@all"}
		for _, key := range generate.Keys() {
			rules = append(rules, []string{"", "~" + key, "%R~" + key, "%W~" + key}[r.IntN(4)])
		}
		tenon.Expect(peer.Do(rules...).String(), rules...)
		for range 100 {
			command, _ := generate.Command(r)
			dryRun := append([]string{"ACL", "DRYRUN", "ada"}, command...)
			got, want := tenon.Do(dryRun...), peer.Do(dryRun...)
			// Valkey judges SORT's patterns only as it runs, and PFDEBUG as a read. The two
			// may find other keys in a malformed command.
			getKeys := append([]string{"COMMAND", "GETKEYS"}, command...)
			if got.Type != want.Type && !slices.Contains([]string{"SORT", "SORT_RO", "PFDEBUG"}, command[0]) &&
				tenon.Do(getKeys...).String() == peer.Do(getKeys...).String() {
				t.Errorf("%.100q\n got: %v\nwant: %v", command, got, want)
			}
		}
	}
}
