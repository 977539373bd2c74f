package sheet

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parseCSV takes as the separator whichever one yields the header.
func parseCSV(name string, data []byte, columns []string, o Options) (*Table, error) {
	text, err := decode(name, data, o.Encoding)
	if err != nil {
		return nil, err
	}
	var header candidate
	var separator rune
	for _, separator = range ",;\t|" {
		for row, err := range records(text, separator) {
			if err == nil { // a title need not be good CSV
				header.consider(name, row, columns)
			}
			if header.found() || row.number >= headerWithin {
				break
			}
		}
		if header.found() {
			break
		}
	}
	t, err := header.table(name, columns, o.Optional)
	if err != nil {
		return nil, err
	}
	t.Separator = separator
	for row, err := range records(text, separator) {
		switch {
		case row.number <= t.header.number:
		case err != nil:
			return nil, fmt.Errorf(`%s: a quoted cell does not end where it should: close its quote, and double any " inside it`, t.Where(row))
		case len(row.cells) > len(t.header.cells):
			return nil, fmt.Errorf("%s: it has %d cells, and the header %d: put quotes around a cell that holds %q, or name the extra column",
				t.Where(row), len(row.cells), len(t.header.cells), separator)
		}
		if err := t.add(row); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func decode(name string, data []byte, label string) (string, error) {
	label = cmp.Or(label, "UTF-8")
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return "", fmt.Errorf("%q is not an encoding: use a name such as utf-8, shift_jis or windows-1252", label)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data)
	text := lineEnds.Replace(string(data))
	if before, _, damaged := strings.Cut(text, "\ufffd"); damaged || err != nil {
		return "", fmt.Errorf("%s, line %d: this is not %s text: save it as \"CSV UTF-8\" or .xlsx, or name its encoding, as in --encoding shift_jis or --encoding windows-1252",
			name, 1+strings.Count(before, "\n"), label)
	}
	return text, nil
}

// records numbers rows as a spreadsheet does. It goes on after an error.
func records(text string, separator rune) iter.Seq2[Row, error] {
	open := func(text string) *csv.Reader {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
		return r
	}
	return func(yield func(Row, error) bool) {
		r := open(text)
		for number, line := 1, 1; ; number++ {
			start := r.InputOffset()
			cells, err := r.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			read := text[start:r.InputOffset()]
			record := strings.TrimLeft(read, "\n")
			if errors.Is(err, csv.ErrBareQuote) {
				// As in 12" pipe. Only this line is read leniently, or an unclosed quote could swallow the rest.
				lenient := open(record)
				lenient.LazyQuotes = true
				cells, err = lenient.Read()
			}
			empty := len(read) - len(record)
			number += empty
			if !yield(newRow(number, line+empty, cells), err) {
				return
			}
			line += strings.Count(read, "\n")
		}
	}
}
