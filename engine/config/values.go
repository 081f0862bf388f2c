package config

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// value reads and writes one field of a Config as text. The errors use Redis's words.
type value interface {
	String() string
	Set(text string) error
}

type integer struct {
	n        *int
	min, max int
}

func (v integer) String() string { return strconv.Itoa(*v.n) }

func (v integer) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("argument couldn't be parsed into an integer")
	}
	return v.store(n)
}

func (v integer) store(n int) error {
	if n < v.min || n > v.max {
		return fmt.Errorf("argument must be between %d and %d inclusive", v.min, v.max)
	}
	*v.n = n
	return nil
}

// size is a number of bytes with an optional unit: 1k is 1000, and 1kb 1024.
type size integer

var units = map[string]int{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

func (v size) String() string { return integer(v).String() }

func (v size) Set(text string) error {
	suffix := strings.TrimLeft(text, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(text, suffix))
	unit := units[strings.ToLower(suffix)]
	if err != nil || unit == 0 || n > math.MaxInt/unit {
		return errors.New("argument must be a memory value")
	}
	return integer(v).store(n * unit)
}

// duration is a whole number of units.
type duration struct {
	d    *time.Duration
	unit time.Duration
	min  int
}

func (v duration) String() string { return strconv.Itoa(int(*v.d / v.unit)) }

func (v duration) Set(text string) error {
	var n int
	most := int(math.MaxInt64 / v.unit)
	if err := (integer{&n, max(v.min, -most), most}).Set(text); err != nil {
		return err
	}
	*v.d = time.Duration(n) * v.unit
	return nil
}

type option[T comparable] struct {
	name  string
	value T
}

// choice is one of a few named values.
type choice[T comparable] struct {
	chosen  *T
	options []option[T]
}

func yesNo(b *bool) value { return choice[bool]{b, []option[bool]{{"yes", true}, {"no", false}}} }

func (v choice[T]) String() string {
	for _, o := range v.options {
		if o.value == *v.chosen {
			return o.name
		}
	}
	return ""
}

func (v choice[T]) Set(text string) error {
	var names []string
	for _, o := range v.options {
		if strings.EqualFold(text, o.name) {
			*v.chosen = o.value
			return nil
		}
		names = append(names, o.name)
	}
	return fmt.Errorf("argument(s) must be one of the following: %s", strings.Join(names, ", "))
}

// plain is any text.
type plain struct{ text *string }

func (v plain) String() string { return *v.text }

func (v plain) Set(text string) error {
	*v.text = text
	return nil
}

type permissions struct{ mode *fs.FileMode }

func (v permissions) String() string { return strconv.FormatUint(uint64(*v.mode), 8) }

func (v permissions) Set(text string) error {
	mode, err := strconv.ParseUint(text, 8, 9)
	if err != nil {
		return errors.New("argument must be up to three octal digits, such as 770")
	}
	*v.mode = fs.FileMode(mode)
	return nil
}

// words is a list that is not empty.
type words struct{ list *[]string }

func (v words) String() string { return strings.Join(*v.list, " ") }

func (v words) Set(text string) error {
	list := strings.Fields(text)
	if len(list) == 0 {
		return errors.New("argument must not be empty")
	}
	*v.list = list
	return nil
}

// folder is the absolute path of a folder that exists.
type folder struct{ path *string }

func (v folder) String() string { return *v.path }

func (v folder) Set(text string) error {
	info, err := os.Stat(text)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return errors.New("it is not a folder")
	}
	*v.path, err = filepath.Abs(text)
	return err
}

// fileName is a name with no folder in it.
type fileName struct{ name *string }

func (v fileName) String() string { return *v.name }

func (v fileName) Set(text string) error {
	if text != filepath.Base(text) || strings.Trim(text, "./") == "" {
		return errors.New("it can't be a path, just a filename")
	}
	*v.name = text
	return nil
}
