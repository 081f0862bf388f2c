package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Fsync says when the log is forced to disk.
type Fsync uint8

// The values of appendfsync.
const (
	FsyncEverySecond Fsync = iota
	FsyncAlways
	FsyncNever
)

var fsyncs = []option[Fsync]{{"everysec", FsyncEverySecond}, {"always", FsyncAlways}, {"no", FsyncNever}}

// SaveRule asks for a snapshot once both enough time and enough changes have passed.
type SaveRule struct {
	After   time.Duration
	Changes int
}

// SaveRules is the setting save.
type SaveRules []SaveRule

func (r *SaveRules) String() string {
	var pairs []string
	for _, rule := range *r {
		pairs = append(pairs, fmt.Sprintf("%d %d", rule.After/time.Second, rule.Changes))
	}
	return strings.Join(pairs, " ")
}

// Set replaces the rules.
func (r *SaveRules) Set(text string) error {
	var rules SaveRules
	for pair := range slices.Chunk(strings.Fields(text), 2) {
		var rule SaveRule
		if len(pair) < 2 || (duration{&rule.After, time.Second, 1}).Set(pair[0]) != nil ||
			(integer{&rule.Changes, 0, math.MaxInt}).Set(pair[1]) != nil {
			return errors.New("invalid save parameters: they are pairs of seconds and changes")
		}
		rules = append(rules, rule)
	}
	*r = rules
	return nil
}
