package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const (
	maxAttempts   = 3
	firstBackoff  = 200 * time.Millisecond
	maxRetryAfter = 10 * time.Second

	maxErrorBody = 16 << 10
	maxResponse  = 1 << 20
	maxStream    = 16 << 20 // a stream wraps each token in some 250 bytes
)

// doer bounds every response, and turns a failing status into a *statusError,
// since the SDK loses Retry-After when a stream is refused.
type doer struct{ client *http.Client }

func newDoer() doer {
	return doer{&http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 1024,
			IdleConnTimeout:     60 * time.Second,
			TLSHandshakeTimeout: 10 * time.Second,
		},
		// A redirect would carry the prompt to a place that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (d doer) Do(r *http.Request) (*http.Response, error) {
	response, err := d.client.Do(r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
		return nil, &statusError{response.StatusCode, response.Header.Get("Retry-After"), string(body)}
	}
	limit := int64(maxResponse)
	if r.Header.Get("Accept") == "text/event-stream" {
		limit = maxStream
	}
	response.Body = http.MaxBytesReader(nil, response.Body, limit)
	return response, nil
}

// complete gets one completion, through retries and plainer response formats.
func (c *Client) complete(ctx context.Context, request openai.ChatCompletionRequest, t task) (openai.ChatCompletionChoice, error) {
	remembered := c.format.Load()
	format := remembered
	for attempt := 1; ; {
		request.ResponseFormat = t.formats[format]
		choice, err := c.attempt(ctx, request, t.progress)
		if err == nil {
			// Only success proves that the format was the trouble: an error may
			// merely quote the request.
			c.format.CompareAndSwap(remembered, format)
			return choice, nil
		}
		if ctx.Err() != nil {
			return choice, ctx.Err()
		}
		var retryAfter string
		if status, ok := errors.AsType[*statusError](err); ok {
			if status.aboutFormat() && request.ResponseFormat != nil {
				format++
				continue
			}
			retryAfter = status.retryAfter
		}
		cause := causeOf(err)
		if attempt == maxAttempts || cause != causeRate && cause != causeServer && cause != causeUnreachable {
			return choice, c.fail(cause, err.Error())
		}
		select {
		case <-time.After(backoff(attempt, retryAfter, time.Now())):
			attempt++
		case <-ctx.Done():
			return choice, ctx.Err()
		}
	}
}

var errNoChoice = errors.New("the response has no choices")

// attempt is one HTTP request.
func (c *Client) attempt(ctx context.Context, request openai.ChatCompletionRequest, progress func(string)) (choice openai.ChatCompletionChoice, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	if progress != nil {
		return c.stream(ctx, request, progress)
	}
	response, err := c.api.CreateChatCompletion(ctx, request)
	if err != nil {
		return choice, err
	}
	if len(response.Choices) == 0 {
		return choice, errNoChoice
	}
	choice = response.Choices[0]
	for _, part := range choice.Message.MultiContent { // other kinds of part are reasoning
		if part.Type == openai.ChatMessagePartTypeText {
			choice.Message.Content += part.Text
		}
	}
	choice.Message.MultiContent = nil
	return choice, nil
}

func causeOf(err error) string {
	var (
		status   *statusError
		tooLarge *http.MaxBytesError
		inStream *openai.APIError
		syntax   *json.SyntaxError
		shape    *json.UnmarshalTypeError
	)
	switch {
	case errors.As(err, &status):
		return status.cause()
	case errors.As(err, &tooLarge):
		return causeTooLarge
	case errors.As(err, &inStream), errors.Is(err, errNoChoice):
		return causeServer
	case errors.Is(err, context.DeadlineExceeded):
		return causeTimeout
	case errors.As(err, &syntax), errors.As(err, &shape), errors.Is(err, openai.ErrTooManyEmptyStreamMessages):
		return causeProtocol
	case errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated), errors.Is(err, openai.ErrChatCompletionInvalidModel),
		errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return causeSettings
	}
	return causeUnreachable
}

// backoff is the wait after a failed attempt, counted from 1.
func backoff(attempt int, retryAfter string, now time.Time) time.Duration {
	wait := firstBackoff << (2 * (attempt - 1))
	wait += rand.N(wait / 2)
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds > 0 {
		wait = max(wait, time.Duration(min(seconds, maxRetryAfter.Seconds())*float64(time.Second)))
	} else if at, err := http.ParseTime(retryAfter); err == nil {
		wait = max(wait, at.Sub(now))
	}
	return min(wait, maxRetryAfter)
}
