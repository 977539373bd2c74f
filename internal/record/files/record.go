package files

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/parleydesk/parley/internal/record"
	"github.com/parleydesk/parley/internal/sheet"
)

const (
	validUntil = "valid_until"
	// An export has this column, so that each fact returns to its own source.
	importSource = "import_source"
)

var (
	recordColumns   = []string{"id", "counterparty", "kind", "text", "share", "verified"}
	optionalColumns = []string{validUntil, importSource}
)

func (f *File) readRecord() error {
	if unused := f.table.Unused(); len(unused) > 0 {
		if !f.table.Has(validUntil) { // it may be misspelt, and then nothing would expire
			return fmt.Errorf("%s: there is no column %s, but there is %q: rename that, or add an empty %[2]s", f.table.Where(f.table.Header()), validUntil, unused)
		}
		f.Notes = append(f.Notes, fmt.Sprintf("%s: ignored the columns %q", f.path, unused))
	}
	for _, cells := range f.table.Rows {
		r := f.row(cells)
		r.add(record.Fact{
			ID: r.cell("id").Text, Counterparty: r.counterparty("counterparty"),
			Kind: strings.TrimSuffix(r.cell("kind").Text, "."), Text: r.cell("text").Text,
			Share: r.flag("share"), Verified: r.flag("verified"),
			ValidUntil: r.date(validUntil), Source: f.source(r.cell(importSource).Text),
		}, "give each fact its own")
	}
	return nil
}

func (r *row) flag(column string) bool {
	value, err := r.cell(column).Flag()
	r.check(column, err)
	return value
}

// date is zero for a blank.
func (r *row) date(column string) time.Time {
	cell := r.cell(column)
	if isBlank(cell) {
		return time.Time{}
	}
	date, err := r.file.table.Date(cell, r.file.options.DateOrder)
	r.check(column, err)
	return date
}

// Exporter writes facts as a record file that Read turns into the same facts.
type Exporter struct{ *sheet.Writer }

// NewExporter writes the header.
func NewExporter(out io.Writer) Exporter {
	return Exporter{sheet.NewWriter(out, slices.Concat(recordColumns, optionalColumns)...)}
}

// Add writes one fact.
func (e Exporter) Add(f record.Fact) {
	until := ""
	if !f.ValidUntil.IsZero() {
		until = f.ValidUntil.Format(time.DateOnly)
	}
	yesNo := map[bool]sheet.Field{true: sheet.Value("yes"), false: sheet.Value("no")}
	e.Write(sheet.Text(f.ID), sheet.Text(f.Counterparty), sheet.Text(f.Kind), sheet.Text(f.Text),
		yesNo[f.Share], yesNo[f.Verified], sheet.Value(until), sheet.Text(f.Source))
}
