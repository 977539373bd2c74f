// Package discipline makes every policy decision of a desk, as pure functions:
// who is speaking, who can read, whether the agent was asked, and whether a
// message may go out now. It does no I/O and names no platform. What a text may
// say is decided by its subpackage content.
package discipline

import (
	"errors"
	"strings"
	"unicode"
)

const maxIDPart = 128

// ID names a channel or a person as platform/workspace/id. The workspace is the
// desk's own installation, never the author's. The zero ID names nothing.
type ID struct {
	Platform, Workspace, Local string
}

// ParseID reads the form that String writes.
func ParseID(text string) (ID, error) {
	platform, rest, _ := strings.Cut(text, "/")
	workspace, local, _ := strings.Cut(rest, "/")
	id := ID{platform, workspace, local}
	if !id.Valid() {
		return ID{}, errors.New("want platform/workspace/id, with no blanks")
	}
	return id, nil
}

// Valid reports whether all three parts are present and well formed.
func (id ID) Valid() bool {
	return validPart(id.Platform) && validPart(id.Workspace) && validPart(id.Local)
}

func validPart(part string) bool {
	return part != "" && len(part) <= maxIDPart && !strings.ContainsFunc(part, func(r rune) bool {
		return r == '/' || r == ' ' || r == unicode.ReplacementChar || !unicode.IsPrint(r)
	})
}

// String gives platform/workspace/id, or nothing for the zero ID.
func (id ID) String() string {
	if id == (ID{}) {
		return ""
	}
	return id.Platform + "/" + id.Workspace + "/" + id.Local
}

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. Empty text is the zero ID.
func (id *ID) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*id = ID{}
		return nil
	}
	*id, err = ParseID(string(text))
	return err
}

// Destination is a channel's top level or, with Thread, one thread in it.
type Destination struct {
	Channel ID     `json:"channel"`
	Thread  string `json:"thread,omitempty"`
}

// Valid reports whether the destination is complete and well formed.
func (d Destination) Valid() bool {
	return d.Channel.Valid() && (d.Thread == "" || validPart(d.Thread))
}
