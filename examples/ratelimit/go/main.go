// The ratelimit library is a token bucket.
package main

import (
	"math"
	"time"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

func init() {
	tenon.Library("ratelimit")
	tenon.Register("token_bucket", tokenBucket,
		tenon.Description("Takes tokens from a bucket, and returns [allowed, tokens left]."))
}

func main() {}

// FCALL token_bucket 1 <bucket> <rate> <capacity> <cost>
type request struct {
	Bucket   tenon.Key
	Rate     float64 // tokens added each second
	Capacity float64
	Cost     float64
}

func tokenBucket(c *tenon.Call, in request) (reply [2]int64, err error) {
	state, err := c.HMGet(in.Bucket, "tokens", "at")
	if err != nil {
		return reply, err
	}
	now := c.Time().UnixMilli()
	elapsed := float64(now - state[1].IntOr(now))
	tokens := min(in.Capacity, state[0].FloatOr(in.Capacity)+elapsed*in.Rate/1000)

	var allowed int64
	if tokens >= in.Cost {
		tokens -= in.Cost
		allowed = 1
	}
	if _, err := c.HSet(in.Bucket, "tokens", tokens, "at", now); err != nil {
		return reply, err
	}
	if _, err := c.Expire(in.Bucket, time.Minute); err != nil {
		return reply, err
	}
	return [2]int64{allowed, int64(math.Floor(tokens))}, nil
}
