package acl_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/acl"
)

func newUsers(requirepass string) *acl.Users {
	users := acl.NewUsers([]acl.Command{{Name: "get", Categories: acl.Read}, {Name: "set", Categories: acl.Write}})
	if requirepass != "" {
		_ = users.Set(acl.DefaultName, ">"+requirepass)
	}
	return users
}

func lines(users *acl.Users) (all []string) {
	for _, user := range users.All() {
		all = append(all, user.String())
	}
	return all
}

// Each of these, if it were let through, would leave the default user open.
func TestMangledFileNamesTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"# people\ruser default off\r": "line 1: it has a carriage return",
		"\xff\xfe#\x00\n\x00":          "UTF-16",
		"user\u00a0default off":        "plain spaces",
		"user default\u00a0off":        "can't contain spaces",
		"USER DEFAULT OFF":             "write it in lower case",
	} {
		if err := newUsers("").Load([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestDefinitionsMakeTheSameUsers(t *testing.T) {
	names := []string{"default", "default", "Default", "ada"}
	rules := strings.Fields("on off nopass resetpass reset >root >other <root ~a:* resetkeys &c resetchannels -set +@read -@all (+get) -debug")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		requirepass := []string{"", "root"}[random.IntN(2)]
		running, restarted := newUsers(requirepass), newUsers(requirepass)
		for range random.IntN(8) {
			_ = running.Set(names[random.IntN(len(names))], rules[random.IntN(len(rules))]) // a refusal changes nothing
		}
		definitions := running.Definitions([]string{"ada"}, requirepass)
		if err := restarted.Define(definitions, requirepass); err != nil || !slices.Equal(lines(restarted), lines(running)) {
			t.Fatalf("%q became %q, and then %q, %v", lines(running), definitions, lines(restarted), err)
		}
	}
}
