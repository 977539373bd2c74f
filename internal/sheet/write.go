package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

// A spreadsheet would run, round or reinterpret a cell that starts like a formula or
// is all figures. The mark itself is included, so that Unguard is exact.
var reinterpreted = regexp.MustCompile(`^['\t\r\n]|^[\s\p{Z}]*[=+\-@＝＋－＠]|^\d[\d\s.,:/%eE+-]*$`)

// Guard marks a cell as text with a leading apostrophe, where a spreadsheet would not take it so.
func Guard(cell string) string {
	if reinterpreted.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// Unguard undoes Guard.
func Unguard(cell string) string {
	if rest, marked := strings.CutPrefix(cell, "'"); marked && reinterpreted.MatchString(rest) {
		return rest
	}
	return cell
}

// Cell is one value to write. Only Text and Value make one, so none is written unguarded by mistake.
type Cell struct{ content string }

// Text is a cell that must stay text.
func Text(s string) Cell { return Cell{Guard(s)} }

// Value is a date, number or word of our own making, which a spreadsheet may interpret.
func Value(s string) Cell { return Cell{s} }

// Writer writes CSV as UTF-8.
type Writer struct{ csv *csv.Writer }

// NewWriter starts a table with its header.
func NewWriter(out io.Writer, header ...string) *Writer {
	w := &Writer{csv.NewWriter(out)}
	_ = w.csv.Write(header) // reported by Flush
	return w
}

// Write adds a row. Flush reports any error.
func (w *Writer) Write(cells ...Cell) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = cell.content
	}
	_ = w.csv.Write(row)
}

// Flush ends the table, and reports the first error in writing it.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}
