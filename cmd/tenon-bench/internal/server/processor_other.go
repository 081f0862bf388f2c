//go:build !linux

package server

import (
	"errors"
	"time"
)

var errNotLinux = errors.New("the benchmark needs Linux, to pin the servers and read their processor time")

// Processors fails on this system.
func Processors() ([]int, error) { return nil, errNotLinux }

// OnProcessor fails on this system.
func OnProcessor(int, func() error) error { return errNotLinux }

func processorTime(int) (time.Duration, error) { return 0, errNotLinux }
