package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

var (
	// The mark itself is included, so that Unguard is exact.
	formula = regexp.MustCompile(`^['\t\r\n]|^[\s\p{Z}]*[=+\-@＝＋－＠]`)
	figures = regexp.MustCompile(`^\d[\d\s.,:/%eE+-]*$`)
	whole   = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`) // shown and saved as written
)

// reinterpreted reports whether a spreadsheet would run, round or reformat a cell.
func reinterpreted(cell string) bool {
	return formula.MatchString(cell) || IsError(cell) || figures.MatchString(cell) && !whole.MatchString(cell)
}

// Unguard removes the apostrophe with which Text marks a cell.
func Unguard(cell string) string {
	if rest, marked := strings.CutPrefix(cell, "'"); marked && reinterpreted(rest) {
		return rest
	}
	return cell
}

// Field is one value to write. Only Text and Value make one, so none is written unguarded by mistake.
type Field struct{ content string }

// Text is a field that must stay text. It gets a leading apostrophe if a
// spreadsheet would take it for anything else.
func Text(s string) Field {
	if reinterpreted(s) {
		return Field{"'" + s}
	}
	return Field{s}
}

// Value is a date, number or word of our own making, which a spreadsheet may interpret.
func Value(s string) Field { return Field{s} }

// Writer writes CSV as UTF-8.
type Writer struct{ csv *csv.Writer }

// NewWriter starts a table with its header.
func NewWriter(out io.Writer, header ...string) *Writer {
	w := &Writer{csv.NewWriter(out)}
	_ = w.csv.Write(header) // reported by Flush
	return w
}

// Write adds a row. Flush reports any error.
func (w *Writer) Write(fields ...Field) {
	row := make([]string, len(fields))
	for i, field := range fields {
		row[i] = field.content
	}
	_ = w.csv.Write(row)
}

// Flush ends the table, and reports the first error in writing it.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}
