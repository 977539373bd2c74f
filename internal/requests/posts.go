package requests

import (
	"context"
	"time"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/db"
)

// Posts is the messages that one answer is for: a request, and the rest of its burst.
type Posts struct {
	In  discipline.Destination
	IDs []string  // the request's first
	At  time.Time // of the first
}

// PostsSQL selects the thread, IDs and time of Posts for the row of requests named r, which may be missing.
const PostsSQL = `coalesce(r.thread, ''), CASE WHEN r.id IS NOT NULL THEN r.message || r.merged END, r.at`

// PostsOf returns the messages of a stored request.
func PostsOf(ctx context.Context, d *db.DB, id int64) (p Posts, err error) {
	err = d.QueryRow(ctx, `SELECT r.channel, `+PostsSQL+` FROM requests r WHERE id = $1`, id).Scan(db.ID(&p.In.Channel), &p.In.Thread, &p.IDs, &p.At)
	return p, err
}
