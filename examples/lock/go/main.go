// The lock library is a lock with fencing tokens. A holder can stall past its
// lease and not know it, so each holder gets a higher token, and the resource
// refuses lower ones.
package main

import (
	"time"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

func init() {
	tenon.Library("lock")
	tenon.Register("lock_acquire", acquire)
	tenon.Register("lock_release", release)
	tenon.Register("fenced_write", fencedWrite)
}

func main() {}

// FCALL lock_acquire 2 <lock> <counter> <owner> <lease in ms>
type acquireInput struct {
	Lock, Counter tenon.Key
	Owner         string
	Lease         time.Duration
}

// acquire returns the token, or nil while the lock is held.
func acquire(c *tenon.Call, in acquireInput) (*int64, error) {
	reply, err := c.Do("SET", in.Lock, in.Owner, "NX", "PX", in.Lease)
	if err != nil || reply.IsNil() {
		return nil, err
	}
	token, err := c.Incr(in.Counter)
	return &token, err
}

// FCALL lock_release 1 <lock> <owner>
type releaseInput struct {
	Lock  tenon.Key
	Owner string
}

// release returns 1, or 0 if the lock is not the owner's.
func release(c *tenon.Call, in releaseInput) (int64, error) {
	holder, err := c.Get(in.Lock)
	if err != nil || holder.String() != in.Owner {
		return 0, err
	}
	return c.Del(in.Lock)
}

// FCALL fenced_write 1 <resource> <token> <value>
type writeInput struct {
	Resource tenon.Key
	Token    int64
	Value    string
}

func fencedWrite(c *tenon.Call, in writeInput) (tenon.Status, error) {
	newest, err := c.HGet(in.Resource, "token")
	if err != nil {
		return "", err
	}
	if in.Token < newest.IntOr(0) {
		return "", tenon.Errorf("STALE token %d is older than %d", in.Token, newest.IntOr(0))
	}
	_, err = c.HSet(in.Resource, "token", in.Token, "value", in.Value)
	return tenon.OK, err
}
