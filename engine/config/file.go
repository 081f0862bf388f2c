package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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
