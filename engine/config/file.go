package config

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// ReadFile applies the settings in a flat TOML file to c.
func (c *Config) ReadFile(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := c.decode(string(text)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *Config) decode(text string) error {
	var values map[string]any
	meta, err := toml.Decode(text, &values)
	if err != nil {
		return err
	}
	seen := map[*Setting]string{}
	for _, key := range meta.Keys() {
		name := key[0]
		text, err := spell(values[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := c.Set(name, text); err != nil {
			return err
		}
		if other, twice := seen[Lookup(name)]; twice {
			return fmt.Errorf("%s and %s are the same setting: keep one", other, name)
		}
		seen[Lookup(name)] = name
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
	case map[string]any, []map[string]any:
		return "", errors.New("the file is flat: remove this section's header")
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
	return b.String()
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
