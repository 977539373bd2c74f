package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const isoDate = "yyyy-mm-dd"

func parseXLSX(name string, data []byte, columns []string, o Options) (*Table, error) {
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped, ShortDatePattern: isoDate})
	if err != nil {
		return nil, damaged(name, err)
	}
	defer book.Close()
	showDatesAsISO(book)
	sheet, t, err := findSheet(name, book, columns, o)
	if err != nil {
		return nil, err
	}
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		t.Date1904 = *properties.Date1904
	}
	w := worksheet{book, sheet, t}
	if err := w.readRows(); err != nil {
		return nil, err
	}
	return t, w.fillMerged()
}

func damaged(name string, err error) error {
	return fmt.Errorf("%s: cannot read it as an .xlsx workbook of at most %d MB unpacked (%w): save it again as .xlsx or CSV", name, maxUnzipped>>20, err)
}

// findSheet gives the named sheet, or else the one visible sheet that has the columns.
func findSheet(name string, book *excelize.File, columns []string, o Options) (string, *Table, error) {
	named := o.Sheet
	var best candidate
	var matching []string
	sheets := slices.DeleteFunc(book.GetSheetList(), func(sheet string) bool {
		visible, _ := book.GetSheetVisible(sheet)
		return named == "" && !visible || named != "" && !strings.EqualFold(sheet, named)
	})
	if named != "" && len(sheets) == 0 {
		return "", nil, fmt.Errorf("%s: there is no sheet %q: choose one of %q", name, named, book.GetSheetList())
	}
	for _, sheet := range sheets {
		rows, err := book.Rows(sheet)
		if err != nil {
			return "", nil, damaged(name, err)
		}
		var header candidate
		for n := 1; n <= headerWithin && !header.found() && rows.Next(); n++ {
			cells, _ := rows.Columns() // an error is met again by readRows
			header.consider(fmt.Sprintf("%s, sheet %q", name, sheet), newRow(n, 0, cells), columns)
		}
		_ = rows.Close()
		if header.found() {
			matching = append(matching, sheet)
		}
		best.consider(header.name, header.row, columns)
	}
	if len(matching) > 1 {
		return "", nil, fmt.Errorf("%s: the sheets %q all have these columns: choose one with --sheet", name, matching)
	}
	t, err := best.table(name, columns, o.Optional)
	if err != nil {
		return "", nil, err
	}
	return matching[0], t, nil
}

var literals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// showDatesAsISO changes the number formats, in memory, so that no date cell is ambiguous.
func showDatesAsISO(book *excelize.File) {
	const shortDate = 14
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	custom := map[int]bool{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = true
			if code := strings.ToLower(literals.ReplaceAllString(format.FormatCode, "")); strings.ContainsAny(code, "yd") {
				if format.FormatCode, format.FormatCode16 = isoDate, ""; strings.Contains(code, "h") {
					format.FormatCode += " hh:mm"
				}
			}
		}
	}
	for _, style := range book.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil && !custom[*id] && isBuiltInDate(*id) {
			*id = shortDate
		}
	}
}

// isBuiltInDate covers ECMA-376's date formats with no time, the East Asian ones too.
func isBuiltInDate(id int) bool {
	return id >= 14 && id <= 17 || id >= 27 && id <= 31 || id >= 34 && id <= 36 || id >= 50 && id <= 58
}

type worksheet struct {
	book *excelize.File
	name string
	t    *Table
}

func (w worksheet) readRows() error {
	rows, err := w.book.Rows(w.name)
	if err != nil {
		return damaged(w.t.name, err)
	}
	defer rows.Close()
	for n := 1; rows.Next(); n++ {
		shown, err := rows.Columns()
		if err != nil {
			return damaged(w.t.name, err)
		}
		// Notes to the right of the table are no part of it.
		if err := w.t.add(newRow(n, 0, shown[:min(len(shown), len(w.t.header.cells))])); err != nil {
			return err
		}
	}
	if err := rows.Error(); err != nil {
		return damaged(w.t.name, err)
	}
	return nil
}

// fillMerged gives each row a cell that is merged down over several, and completes the others.
func (w worksheet) fillMerged() error {
	merged, err := w.book.GetMergeCells(w.name, true) // unlike the stream of rows, this fails on a sheet cut short
	if err != nil {
		return damaged(w.t.name, err)
	}
	if len(merged) > 0 { // or each look-up below would search them all
		corner, _ := excelize.CoordinatesToCellName(excelize.MaxColumns, excelize.TotalRows)
		if err := w.book.UnmergeCell(w.name, "A1", corner); err != nil {
			return damaged(w.t.name, err)
		}
	}
	width := 1 + slices.Max(slices.Collect(maps.Values(w.t.columns)))
	for i := range w.t.Rows {
		row := &w.t.Rows[i]
		row.cells = append(row.cells, make([]Cell, max(0, width-len(row.cells)))...)
		for _, column := range w.t.columns {
			if err := w.complete(&row.cells[column], column+1, row.number); err != nil {
				return damaged(w.t.name, err)
			}
		}
	}
	for _, area := range merged {
		column, top, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		first, found := slices.BinarySearchFunc(w.t.Rows, top, func(row Row, n int) int { return row.number - n })
		if !found || column < 1 || column > width {
			continue
		}
		for i := first + 1; i < len(w.t.Rows) && w.t.Rows[i].number <= bottom; i++ {
			w.t.Rows[i].cells[column-1] = w.t.Rows[first].cells[column-1]
		}
	}
	return nil
}

// complete adds a number cell's full value, and tells a formula that was never
// calculated from an empty cell.
func (w worksheet) complete(cell *Cell, column, row int) error {
	at, _ := excelize.CoordinatesToCellName(column, row)
	kind, err := w.book.GetCellType(w.name, at)
	if err != nil || kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset {
		return err
	}
	raw, rawErr := w.book.GetCellValue(w.name, at, excelize.Options{RawCellValue: true})
	formula, err := w.book.GetCellFormula(w.name, at)
	if raw == "" && formula != "" {
		cell.Text = "#CALC!"
	}
	if value, notNumber := strconv.ParseFloat(raw, 64); notNumber == nil {
		cell.Number = Plain(value)
		if strings.Contains(cell.Text, "E+") { // how a long order number is shown
			cell.Text = cell.Number
		}
	}
	return errors.Join(rawErr, err)
}

// Plain writes a number to a spreadsheet's 15 digits, with no exponent.
func Plain(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}
