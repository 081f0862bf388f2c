package pubsub

import (
	"errors"
	"strings"
)

// Events is a set of classes of keyspace event, with the channels to publish them on.
type Events uint16

// The classes, in the order of their letters.
const (
	Generic Events = 1 << iota
	String
	List
	Set
	Hash
	ZSet
	Expired
	Evicted
	Stream
	Module
	New
	Keyspace
	Keyevent
	Miss

	// all is what the letter A stands for.
	all = New - 1
)

const eventLetters = "g$lshzxetdnKEm"

// Set reads the letters of notify-keyspace-events.
func (e *Events) Set(letters string) error {
	var events Events
	for _, letter := range letters {
		switch i := strings.IndexRune(eventLetters, letter); {
		case letter == 'A':
			events |= all
		case i >= 0:
			events |= 1 << i
		default:
			return errors.New("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.") //nolint:revive,staticcheck // Redis's words
		}
	}
	*e = events
	return nil
}

// String returns the letters of the classes.
func (e *Events) String() string {
	var letters []byte
	rest := *e
	if rest&all == all {
		letters, rest = append(letters, 'A'), rest&^all
	}
	for i := range len(eventLetters) {
		if rest&(1<<i) != 0 {
			letters = append(letters, eventLetters[i])
		}
	}
	return string(letters)
}
