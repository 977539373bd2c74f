package attach

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// pdfText gives each page's text, and starts no page after the deadline. It frees
// nothing, since its process is about to end.
func pdfText(data []byte, deadline time.Time) (string, error) {
	pool, err := webassembly.Init(webassembly.Config{
		MaxTotal: 1,
		FSConfig: wazero.NewFSConfig(), // no files; the default is all of them
		Stdout:   io.Discard,
		// Compiling PDFium takes longer than interpreting it for a few pages.
		RuntimeConfig: wazero.NewRuntimeConfigInterpreter().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling),
	})
	if err != nil {
		return "", errParser
	}
	pdfium, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return "", errParser
	}
	opened, err := pdfium.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return "", errPassword
	} else if err != nil {
		return "", errDamaged
	}
	pages, err := pdfium.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return "", errDamaged
	}
	var out strings.Builder
	var found bool
	for i := range pages.PageCount {
		if i == maxPages || full(&out) || i > 0 && time.Now().After(deadline) {
			out.WriteString(strings.TrimSpace(cutNote))
			break
		}
		page, err := pdfium.GetPageText(&requests.GetPageText{
			Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}},
		})
		text := "[This page has no text that can be read.]"
		if err == nil && legible(page.Text) {
			text, found = strings.Map(visible, newlines.Replace(page.Text)), true
		}
		fmt.Fprintf(&out, "[Page %d of %d]\n%s\n", i+1, pages.PageCount, text)
	}
	if !found {
		return "", errScanned
	}
	return out.String(), nil
}

// visible restores the hyphen that PDFium marks at the end of a line, and shows
// where a glyph has no known character.
func visible(r rune) rune {
	switch {
	case r == '\x02', r == '\ufffe':
		return '-'
	case !unicode.IsGraphic(r) && !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r):
		return utf8.RuneError
	}
	return r
}

// legible is false for a page with no text, or whose font does not say which
// characters its glyphs are.
func legible(text string) bool {
	unknown := strings.Count(strings.Map(visible, text), string(utf8.RuneError))
	return strings.TrimSpace(text) != "" && unknown*5 < utf8.RuneCountInString(text)
}
