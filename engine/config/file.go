package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
)

// usersKey is the file's name for Config.Users.
const usersKey = "users"

// ReadFile applies the settings in a flat TOML file to c.
func (c *Config) ReadFile(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if _, err := c.decode(string(text)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	c.File, err = filepath.Abs(path)
	return err
}

// decode applies a file's text, and returns its assignments by their settings' names.
func (c *Config) decode(text string) (map[string]assignment, error) {
	assignments, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	byName := map[string]assignment{}
	for _, a := range assignments {
		name, err := c.assign(a, text[a.start:a.end])
		if err != nil {
			return nil, err
		}
		if other, twice := byName[name]; twice {
			return nil, fmt.Errorf("%s and %s are the same setting: keep one", other.key, a.key)
		}
		byName[name] = a
	}
	return byName, nil
}

// assign applies one assignment, whose value was typed as source, and returns the setting's name.
func (c *Config) assign(a assignment, source string) (string, error) {
	if strings.EqualFold(a.key, usersKey) {
		return usersKey, c.assignUsers(a.value)
	}
	text, err := spell(a.value)
	if err != nil {
		return "", fmt.Errorf("%s: %w", a.key, err)
	}
	setting := Lookup(a.key)
	if setting == nil {
		return "", c.Set(a.key, text)
	}
	switch a.value.(type) {
	case int64, bool: // the password 1_000 is not 1000, and the mode 0o770 is not 504
		switch setting.field(c).(type) {
		case plain:
			text = source
		case permissions:
			text = strings.TrimPrefix(source, "0o")
		}
	}
	return setting.Name, c.Set(a.key, text)
}

func (c *Config) assignUsers(value any) error {
	list, ok := value.([]any)
	c.Users = nil
	for i := 0; ok && i < len(list); i++ {
		var user string
		user, ok = list[i].(string)
		c.Users = append(c.Users, user)
	}
	if !ok {
		return errors.New(usersKey + `: the value must be a list of strings, as in ["app on >secret ~* +@all"]`)
	}
	return nil
}

// spell turns a TOML value into the text that CONFIG SET would take.
func spell(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case bool:
		return yesNo(&v).String(), nil
	case []any:
		words := make([]string, len(v))
		for i, item := range v {
			var err error
			if words[i], err = spell(item); err != nil {
				return "", err
			}
		}
		return strings.Join(words, " "), nil
	default:
		return "", errors.New("the value must be a string, a whole number, a boolean or a list")
	}
}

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
