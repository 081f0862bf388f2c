package redisconf

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine/acl"
)

// convertUsers turns the user lines into definitions, and rename-command into their rules.
func (im *importer) convertUsers() error {
	c := &im.settings
	allChannels := im.value("acl-pubsub-default") == "allchannels"
	if c.ACLFile != "" {
		if len(im.users) > 0 {
			return im.users[0].errorf("users cannot be both here and in an aclfile: move them there")
		}
		if len(im.renames) > 0 {
			return im.renames[0].errorf("Tenon renames no commands, and this one would be open again: "+
				"deny it to each user in %s, the default included, and remove this line", c.ACLFile)
		}
		if allChannels {
			im.note(im.seen["acl-pubsub-default"], "a user starts with no channels: add &* in %s to those who need them.", c.ACLFile)
		}
		return nil
	}

	denials, err := im.denials()
	if err != nil {
		return err
	}
	defined := map[string]bool{}
	for _, d := range im.users {
		if len(d.args) == 0 || defined[d.args[0]] || !oneWord.MatchString(d.args[0]) {
			return d.errorf("each user needs a name of its own, with no spaces")
		}
		defined[d.args[0]] = true
		words := []string{d.args[0]}
		if d.args[0] == acl.DefaultName && c.RequirePass != "" {
			words = append(words, "resetpass") // in Redis this line overrides requirepass
		}
		if allChannels {
			words = append(words, "allchannels")
		}
		if im.value("acl-pubsub-default") == "" && !slices.ContainsFunc(d.args[1:], channelRule.MatchString) {
			im.note(d, "this user has no channels, as since Redis 7. Redis 6 gave them all: add &* for that.")
		}
		rules, err := convertRules(d, denials)
		if err != nil {
			return err
		}
		c.Users = append(c.Users, strings.Join(slices.Concat(words, rules, denials), " "))
	}
	if len(denials) > 0 && !defined[acl.DefaultName] {
		words := []string{acl.DefaultName, "on ~* &* +@all"}
		if c.RequirePass == "" {
			words = append(words, "nopass")
		}
		c.Users = append(c.Users, strings.Join(append(words, denials...), " "))
	}
	return nil
}

var (
	oneWord     = regexp.MustCompile(`^[^\s\v\x00]+$`)
	channelRule = regexp.MustCompile(`(?i)^(&|allchannels$|resetchannels$)`)
	// databaseRule is Valkey's way to keep a user out of some databases.
	databaseRule = regexp.MustCompile(`(?i)(^|^\(|\s)(db=|resetdbs)`)
)

// denials returns the rules that stand in for rename-command.
func (im *importer) denials() ([]string, error) {
	var rules []string
	for _, d := range im.renames {
		command := strings.ToLower(d.args[0])
		if !validName.MatchString(command) {
			return nil, d.errorf("the first value must be a command's name")
		}
		if d.args[1] == "" {
			im.note(d, "%s is denied to every user instead.", strings.ToUpper(command))
		} else { // the new name is a secret
			im.note(d, "Tenon renames no commands, so %s is denied to every user, and its new name is gone. "+
				"Give it to a user who needs it, with +%s.", strings.ToUpper(command), command)
		}
		rules = append(rules, "-"+command)
	}
	if len(rules) > 0 {
		im.note(im.renames[0], "ACL SETUSER is denied too, or a client could undo that.")
		rules = append(rules, "-acl|setuser")
	}
	return rules, nil
}

// convertRules returns a user's rules with its passwords hashed, so that no space is
// left in one, and with denials at the end of each selector.
func convertRules(d directive, denials []string) ([]string, error) {
	var rules []string
	inSelector := false
	for _, rule := range d.args[1:] {
		inSelector = inSelector || strings.HasPrefix(rule, "(")
		switch {
		case !strings.HasPrefix(rule, ">") && databaseRule.MatchString(rule):
			return nil, d.errorf("Tenon cannot keep a user to some databases: use key patterns instead")
		case inSelector && strings.HasSuffix(rule, ")"):
			rule, inSelector = strings.Join(append([]string{strings.TrimSuffix(rule, ")")}, denials...), " ")+")", false
		case inSelector:
		case strings.HasPrefix(rule, ">"):
			rule = fmt.Sprintf("#%x", sha256.Sum256([]byte(rule[1:])))
		case strings.HasPrefix(rule, "<"):
			rule = fmt.Sprintf("!%x", sha256.Sum256([]byte(rule[1:])))
		case !oneWord.MatchString(rule):
			return nil, d.errorf("only a password or a selector can have spaces in it")
		}
		rules = append(rules, rule)
	}
	if inSelector {
		return nil, d.errorf("a selector has no closing parenthesis")
	}
	return rules, nil
}
