package tenon_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

// A function that takes a key, an argument and an optional one, and replies with a map.
func ExampleRegister() {
	// FCALL extend 1 <session> <milliseconds> [<reason>]
	type input struct {
		Session tenon.Key
		By      time.Duration
		Reason  *string
	}
	type output struct {
		Found bool
		TTL   time.Duration
	}
	tenon.Register("extend", func(c *tenon.Call, in input) (output, error) {
		left, expires, err := c.TTL(in.Session)
		if err != nil || !expires {
			return output{}, err
		}
		if in.Reason != nil {
			c.Logf("extending %s: %s", in.Session, *in.Reason)
		}
		found, err := c.Expire(in.Session, left+in.By)
		return output{found, left + in.By}, err
	}, tenon.Description("Adds to a session's time."))
}

func ExampleCall_Do() {
	type input struct{ Pattern string }
	tenon.Register("some_keys", func(c *tenon.Call, in input) ([]string, error) {
		reply, err := c.Do("SCAN", 0, "MATCH", in.Pattern, "COUNT", 100)
		if err != nil {
			return nil, err
		}
		return reply.Array()[1].Strings(), nil
	}, tenon.NoWrites)
}

func ExampleCall_FCall() {
	type input struct{ Bucket, Counter tenon.Key }
	tenon.Register("limited_incr", func(c *tenon.Call, in input) (int64, error) {
		reply, err := c.FCall("token_bucket", []tenon.Key{in.Bucket}, 10, 100, 1)
		if err != nil {
			return 0, err
		}
		if allowed, _ := reply.Array()[0].Bool(); !allowed {
			return 0, tenon.Error("THROTTLED try again later")
		}
		return c.Incr(in.Counter)
	})
}

func ExampleError() {
	err := fmt.Errorf("reserving: %w", tenon.Errorf("SOLDOUT %d short", 3))
	if reply, ok := errors.AsType[tenon.Error](err); ok {
		fmt.Println(reply.Code())
	}
	// Output: SOLDOUT
}

func ExampleValue_IntOr() {
	var missing tenon.Value // as Get returns for a key that does not exist
	_, err := missing.Int()
	fmt.Println(err, missing.IntOr(10))
	// Output: the reply is nil 10
}
