package arg

import (
	"errors"

	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/resp"
)

// ErrPayload returns the reply for a payload that rdb has refused. It starts with
// Redis's words, and goes on to the cause.
func ErrPayload(err error) error {
	if errors.Is(err, rdb.ErrFooter) {
		return resp.Error("ERR DUMP payload version or checksum are wrong")
	}
	return resp.Errorf("ERR Bad data format: %v", err)
}
