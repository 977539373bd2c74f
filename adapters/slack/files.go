package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

func (a *adapter) Download(ctx context.Context, _ discipline.Destination, file discipline.File, limit int64) (adapters.Attachment, error) {
	// In a Connect channel the event has only a stub, and addresses are never stored.
	info, _, _, err := a.api.GetFileInfoContext(ctx, file.ID, 1, 1)
	if err != nil {
		return adapters.Attachment{}, classify(err)
	}
	address := cmp.Or(info.URLPrivateDownload, info.URLPrivate)
	switch {
	case info.IsExternal || !a.hostsFile(address):
		return adapters.Attachment{}, &adapters.Error{Kind: adapters.Refused, Code: "file_not_hosted", Remedy: "upload the file itself to Slack"}
	case int64(info.Size) > limit:
		return adapters.Attachment{}, adapters.ErrTooLarge
	}
	body := capped{limit: limit}
	if err := a.api.GetFileContext(ctx, address, &body); errors.Is(err, adapters.ErrTooLarge) {
		return adapters.Attachment{}, adapters.ErrTooLarge
	} else if err != nil {
		return adapters.Attachment{}, classify(err)
	}
	return adapters.Attachment{Name: info.Name, MediaType: info.Mimetype, Data: body.Bytes()}, nil
}

// hostsFile says whether an address may be sent the bot's token. A remote file's
// is its creator's choice, and could name a method of the Web API.
func (a *adapter) hostsFile(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.User != nil || !strings.HasPrefix(path.Clean(u.Path), "/files") {
		return false
	}
	return u.Scheme == a.endpoint.Scheme && u.Host == a.endpoint.Host ||
		u.Scheme == "https" && (strings.HasSuffix(u.Host, ".slack.com") || strings.HasSuffix(u.Host, ".slack-gov.com"))
}

// capped limits the SDK's io.Copy, which calls ReadFrom.
type capped struct {
	bytes.Buffer
	limit int64
}

func (c *capped) ReadFrom(r io.Reader) (int64, error) {
	n, err := c.Buffer.ReadFrom(io.LimitReader(r, c.limit))
	if err != nil {
		return n, err
	}
	if more, err := io.CopyN(io.Discard, r, 1); more > 0 {
		return n, adapters.ErrTooLarge
	} else if !errors.Is(err, io.EOF) {
		return n, err
	}
	return n, nil
}
