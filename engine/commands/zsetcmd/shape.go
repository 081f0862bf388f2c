package zsetcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
)

// shape is how a reply lays out members.
type shape uint8

const (
	membersOnly shape = iota
	flatScores        // each member is followed by its score
	pairedScores
)

// scoredShape returns the usual shape of a reply with scores.
func scoredShape(c *engine.Call) shape {
	if c.Reply.Protocol() == resp.RESP3 {
		return pairedScores
	}
	return flatScores
}

func (s shape) begin(reply resp.Writer, members int) {
	if s == flatScores {
		members *= 2
	}
	reply.Array(members)
}

func (s shape) write(reply resp.Writer, member []byte, score float64) {
	if s == pairedScores {
		reply.Array(2)
	}
	reply.Bulk(member)
	if s != membersOnly {
		reply.Double(score)
	}
}
