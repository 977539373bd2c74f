package discord

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

var cdnHosts = []string{"cdn.discordapp.com", "media.discordapp.net"}

// Download reads the message again first, because an attachment's URL expires.
func (a *adapter) Download(ctx context.Context, in discipline.Destination, file discipline.File, limit int64) (adapters.Attachment, error) {
	m, err := a.findMessage(ctx, in, file.Message)
	if err != nil {
		return adapters.Attachment{}, err
	}
	attachments := m.attachments()
	i := slices.IndexFunc(attachments, func(f discordgo.MessageAttachment) bool { return f.ID == file.ID })
	if i < 0 {
		return adapters.Attachment{}, refusal("unknown_attachment", "the file has been removed from its message")
	}
	found := attachments[i]
	if int64(found.Size) > limit {
		return adapters.Attachment{}, adapters.ErrTooLarge
	}
	data, err := a.rest.download(ctx, found.URL, limit)
	if err != nil {
		return adapters.Attachment{}, err
	}
	return adapters.Attachment{Name: found.Filename, MediaType: found.ContentType, Data: data}, nil
}

func (r *rest) isOwnHost(u *url.URL) bool {
	return u.User == nil && (u.Scheme == "https" && slices.Contains(cdnHosts, u.Host) || u.Scheme == r.base.Scheme && u.Host == r.base.Host)
}

func (r *rest) download(ctx context.Context, address string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !r.isOwnHost(request.URL) {
		return nil, refusal("foreign_host", "attach the file to the message itself")
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := r.plain.Do(request)
	if err != nil {
		return nil, adapters.Classify(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		failure, _ := classify(response)
		return nil, failure
	}
	if response.ContentLength > limit {
		return nil, adapters.ErrTooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, adapters.ErrTooLarge
	} else if err != nil {
		return nil, errUnreadable
	}
	return data, nil
}
