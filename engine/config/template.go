package config

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Template returns config.toml: every setting that has an effect, at its default.
func Template() string {
	var b strings.Builder
	writeComment(&b, "Tenon's settings, each at its default. Start the server with --config to use this file. "+
		"Each setting is also a flag, which overrides the file. Sizes are bytes, or take a unit: 1k is 1000, 1kb is 1024.")
	for _, setting := range settings {
		if setting.Inert() {
			continue
		}
		b.WriteString("\n")
		writeComment(&b, setting.Help)
		if setting.Fixed {
			writeComment(&b, "CONFIG SET cannot change it.")
		}
		literal := setting.Default
		if _, err := strconv.Atoi(literal); err != nil {
			literal = strconv.Quote(literal)
		}
		fmt.Fprintf(&b, "%s = %s\n", setting.Name, literal)
	}
	b.WriteString("\n")
	writeComment(&b, `The users, if there is no aclfile: each is a name and its rules, as in "app on >secret ~* +@all". `+
		"CONFIG REWRITE saves them here. It has no flag.")
	return b.String() + usersKey + " = []\n"
}

// Encode returns a file that has a comment for each of remarks, and then the settings in
// which c differs from the defaults.
func (c *Config) Encode(remarks []string) (string, error) {
	base := Default()
	base.Dir = "" // its default depends on where the file is read
	changes, err := c.changesFrom(&base)
	var b strings.Builder
	for _, remark := range remarks {
		writeComment(&b, strings.Map(printable, remark))
		b.WriteString("\n")
	}
	for _, change := range changes {
		b.WriteString(change.name + " = " + change.literal + "\n")
	}
	return b.String(), err
}

// printable replaces a character that a TOML comment may not have.
func printable(c rune) rune {
	if unicode.IsPrint(c) {
		return c
	}
	return '?'
}

func writeComment(b *strings.Builder, text string) {
	const width = 80
	line := "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > width {
			b.WriteString(line + "\n")
			line = "#"
		}
		line += " " + word
	}
	b.WriteString(line + "\n")
}
