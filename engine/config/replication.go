package config

import (
	"errors"
	"math"
	"net"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Replication is the settings of a primary and of a replica.
type Replication struct {
	Primary        Address
	User, Password string
	TLS            bool

	Priority     int
	ServeStale   bool
	Announced    bool
	AnnounceIP   string
	AnnouncePort int

	MinReplicas int
	MaxLag      time.Duration

	BacklogSize         int
	BacklogTTL          time.Duration
	Timeout, PingPeriod time.Duration
	ShutdownTimeout     time.Duration
}

// Address is where a primary listens. The zero value is none.
type Address struct {
	Host string
	Port int
}

// String returns the address as REPLICAOF takes it.
func (a *Address) String() string {
	if a.Host == "" {
		return ""
	}
	return a.Host + " " + strconv.Itoa(a.Port)
}

// Set takes a host and a port, or else "no one" or nothing.
func (a *Address) Set(text string) error {
	fields := strings.Fields(text)
	if len(fields) == 0 || strings.EqualFold(strings.Join(fields, " "), "no one") {
		*a = Address{}
		return nil
	}
	var next Address
	if len(fields) != 2 || (host{&next.Host}).Set(fields[0]) != nil || (integer{&next.Port, 0, math.MaxUint16}).Set(fields[1]) != nil {
		return errors.New(`argument must be a host and a port with a space between them, such as "10.0.0.1 6379"`)
	}
	*a = next
	return nil
}

// Dialable returns the address as package net takes it.
func (a *Address) Dialable() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// ValidHost reports whether text can be a host's name or address. One that can is
// safe to show in a field of INFO.
func ValidHost(text string) bool {
	const longest = 255
	return len(text) <= longest && !strings.ContainsFunc(text, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(".-_:%", c)
	})
}

type host plain

func (v host) String() string { return *v.text }

func (v host) Set(text string) error {
	if !ValidHost(text) {
		return errors.New("argument must be a host's name or address")
	}
	return plain(v).Set(text)
}

// onlyYes is a setting of Redis's whose other value Tenon does not have.
type onlyYes struct{ why string }

func (onlyYes) String() string { return "yes" }

func (v onlyYes) Set(text string) error {
	if !strings.EqualFold(text, "yes") {
		return errors.New("argument must be yes: " + v.why)
	}
	return nil
}
