package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// OutputLimit bounds the output that a client has not read. Zero is no limit.
type OutputLimit struct {
	Hard, Soft int
	// Grace is how long the output may stay above Soft.
	Grace time.Duration
}

// OutputLimits is the limit for each class of client.
type OutputLimits struct{ Normal, Replica, PubSub OutputLimit }

func (l *OutputLimits) String() string {
	return fmt.Sprintf("normal %v slave %v pubsub %v", l.Normal, l.Replica, l.PubSub)
}

func (l OutputLimit) String() string {
	return fmt.Sprintf("%d %d %d", l.Hard, l.Soft, l.Grace/time.Second)
}

// Set changes the classes that text names, and leaves the others.
func (l *OutputLimits) Set(text string) error {
	fields := strings.Fields(text)
	if len(fields)%4 != 0 {
		return errors.New("wrong number of arguments: each class takes a hard limit, a soft limit and seconds")
	}
	next := *l
	classes := map[string]*OutputLimit{"normal": &next.Normal, "replica": &next.Replica, "slave": &next.Replica, "pubsub": &next.PubSub}
	for group := range slices.Chunk(fields, 4) {
		limit := classes[strings.ToLower(group[0])]
		if limit == nil {
			return fmt.Errorf("invalid client class %q: it must be normal, replica or pubsub", group[0])
		}
		for i, field := range []value{
			size{&limit.Hard, 0, math.MaxInt}, size{&limit.Soft, 0, math.MaxInt}, duration{&limit.Grace, time.Second, 0},
		} {
			if err := field.Set(group[1+i]); err != nil {
				return err
			}
		}
	}
	*l = next
	return nil
}
