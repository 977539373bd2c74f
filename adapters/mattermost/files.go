package mattermost

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/mattermost/mattermost/server/public/model"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/discipline"
)

// Download asks the configured server by ID, and follows no link or redirect.
func (a *adapter) Download(ctx context.Context, in discipline.Destination, file discipline.File, limit int64) (adapters.Attachment, error) {
	var none adapters.Attachment
	if _, err := a.local(in.Channel); err != nil {
		return none, err
	}
	if err := wellFormed(file.ID); err != nil {
		return none, err
	}
	info, err := one(a.client.GetFileInfo(ctx, file.ID))
	switch {
	case err != nil:
		return none, err
	case info.PostId != file.Message:
		// A post can list any file's ID, including one that only the bot may read.
		return none, errNotFound
	case info.Size > limit:
		return none, adapters.ErrTooLarge
	}

	// The SDK's GetFile would buffer whatever arrives.
	response, err := a.client.DoAPIGet(ctx, "/files/"+file.ID, "")
	if err != nil {
		return none, classify(model.BuildResponse(response), err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return none, adapters.ErrTooLarge
	}
	if err != nil {
		return none, errUnusable
	}
	return adapters.Attachment{Name: info.Name, MediaType: info.MimeType, Data: data}, nil
}
