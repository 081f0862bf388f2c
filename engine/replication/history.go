package replication

import (
	"strconv"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
)

// history is the stream of writes that made the data. An ID and an offset in it name
// one state of the data, on whichever server. A primary writes it, and a replica keeps
// its primary's byte for byte, so that any of them can let any other catch up.
type history struct {
	id string
	// formerID names the same stream, up to formerEnd. A promotion changes the ID.
	formerID  string
	formerEnd int64
	// kept is false while no replica needs the stream. Its offset then says nothing of the data.
	kept    bool
	backlog spool
	db      int  // that the stream leaves selected
	unsure  bool // some reader may not know that
}

var (
	multi  = request("MULTI")
	exec   = request("EXEC")
	ping   = request("PING")
	getAck = request("REPLCONF", "GETACK", "*")
)

func request(args ...string) []byte {
	var b resp.Buffer
	resp.Strings(&b, args)
	return b.Bytes
}

// newHistory returns one that has no past, and goes on from an offset.
func newHistory(id string, offset int64, kept bool) history {
	return history{id: id, kept: kept, backlog: spool{start: offset, end: offset}}
}

// rename gives the stream another ID from here on.
func (h *history) rename(id string) {
	h.formerID, h.formerEnd, h.id, h.unsure = h.id, h.backlog.end, id, true
}

// reaches reports whether the backlog goes on from the state with the given name.
func (h *history) reaches(id string, offset int64) bool {
	known := id == h.id || id != "" && id == h.formerID && offset <= h.formerEnd
	return h.kept && known && h.backlog.start <= offset && offset <= h.backlog.end
}

// write adds records; if atomic is set, as one transaction.
func (h *history) write(records []engine.Record, atomic bool) {
	if atomic {
		h.backlog.append(multi)
	}
	for _, record := range records {
		if record.DB != h.db || h.unsure {
			h.db, h.unsure = record.DB, false
			h.backlog.append(request("SELECT", strconv.Itoa(h.db)))
		}
		h.backlog.append(record.Command)
	}
	if atomic {
		h.backlog.append(exec)
	}
}
