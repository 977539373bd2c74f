// Package attach turns a request's files into what a model can read.
package attach

import (
	"context"
	"unicode/utf8"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/internal/model"
)

// Read downloads and reads files. It never fails: what cannot be read says why.
// The downloader may be nil.
func Read(ctx context.Context, d adapters.Downloader, in discipline.Destination, files []discipline.File, _ bool) []model.Attachment {
	var read []model.Attachment
	for _, file := range files {
		a := model.Attachment{Unreadable: "the desk cannot read this file"}
		if d != nil {
			got, err := d.Download(ctx, in, file, 64<<10)
			if a.Name = got.Name; err == nil && utf8.Valid(got.Data) {
				a.Text, a.Unreadable = string(got.Data), ""
			}
		}
		read = append(read, a)
	}
	return read
}
