package files

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"github.com/parleydesk/parley/internal/audit"
	"github.com/parleydesk/parley/internal/record"
	"github.com/parleydesk/parley/internal/sheet"
)

var (
	totalLabel = regexp.MustCompile(`^((grand|sub)?totals?|sum|summe|gesamt|合計|小計|総計|計)$`)
	rounded    = regexp.MustCompile(`^\d[.,]\d+E\+\d+$`)
	unitWord   = regexp.MustCompile(`^(\pL[\pL\pM .]*[23]?)?$`)
	symbol     = regexp.MustCompile(`^[A-Z]{0,3}\p{Sc}$`)
)

// order is one row of an order book. What the row leaves blank is empty.
type order struct {
	number, line, item, quantity, unit, due string
}

// book reads an order book's rows.
type book struct {
	*mapping
	wording
	mark  string
	lines map[string]int // how many rows each order has
}

func (m *mapping) readOrders(f *File) error {
	b := book{m, wordings[m.language], m.decimal, map[string]int{}}
	if b.mark == "" {
		b.mark = f.table.DecimalMark(m.columns["quantity"], m.columns["price"], m.columns["unit_price"], m.columns["total"])
	}
	for _, cells := range f.table.Rows {
		b.lines[f.table.Cell(cells, m.columns["order"]).Text]++
	}
	for _, cells := range f.table.Rows {
		if b.isTotal(f.table, cells) {
			f.Notes = append(f.Notes, f.table.Where(cells)+": skipped a row of totals")
			continue
		}
		b.read(f.row(cells))
	}
	return nil
}

func (b book) isTotal(table *sheet.Table, cells sheet.Row) bool {
	isLabel := func(text string) bool { return totalLabel.MatchString(sheet.Key(text)) }
	number, supplier := table.Cell(cells, b.columns["order"]).Text, table.Cell(cells, b.columns["supplier"]).Text
	return (supplier == "" || number == "" && isLabel(supplier)) && slices.ContainsFunc(cells.Texts(), isLabel)
}

// read makes a row's facts: the order, each price, and the mapping's own sentences.
func (b book) read(r *row) {
	base := record.Fact{Counterparty: r.counterparty(b.columns["supplier"]), Share: true, Verified: b.verify, Source: r.file.source("")}
	if base.Counterparty == record.Everyone {
		r.check(b.columns["supplier"], errors.New("an order is not for everyone: name its supplier"))
	}
	o := b.order(r)
	id := o.number
	if o.line != "" {
		id += "/" + o.line
	} else if b.lines[o.number] > 1 && o.item != "" { // stable however the rows are sorted
		id += "/" + audit.Hash(sheet.Key(o.item))[:6]
	}
	add := func(suffix, kind, text string, share bool) {
		fact := base
		fact.ID, fact.Kind, fact.Text, fact.Share = id+suffix, kind, text, share
		r.add(fact, "remove the repeat, or map the column that tells an order's rows apart as line")
	}
	kind := "schedule"
	if o.due == "" {
		kind = "logistics"
	}
	add("", kind, b.describe(o), true)
	for _, role := range priceRoles {
		if price := b.price(r, role); price != "" {
			add("/"+role, "price", b.describePrice(o, role, price), b.sharePrice)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.facts)) {
		if text, complete := b.fill(r, o, b.facts[name]); complete {
			add("/"+name, "fact", text, true)
		}
	}
}

// isOpen reports a value that is blank, or not yet settled.
func isOpen(cell sheet.Cell) bool {
	return isBlank(cell) || slices.Contains([]string{"tbd", "tbc", "tba", "未定"}, sheet.Key(cell.Text))
}

func (b book) text(r *row, header string) string {
	if cell := r.cell(header); !isBlank(cell) {
		return strings.Join(strings.Fields(cell.Text), " ")
	}
	return ""
}

func (b book) order(r *row) order {
	o := order{number: b.text(r, b.columns["order"]), line: b.text(r, b.columns["line"]), item: b.text(r, b.columns["item"]), unit: b.text(r, b.columns["unit"])}
	if o.number == "" {
		r.check(b.columns["order"], errors.New("it is empty: give the order's number, or remove the row"))
	} else if rounded.MatchString(o.number) {
		r.check(b.columns["order"], fmt.Errorf("a spreadsheet has rounded the order number to %s: format the column as text, or import the .xlsx", o.number))
	}
	if column := b.columns["due"]; !isOpen(r.cell(column)) {
		o.due = r.date(column).Format(b.dateLayout)
	}
	if column := b.columns["quantity"]; !isOpen(r.cell(column)) {
		amount, err := r.cell(column).Amount(b.mark)
		if err == nil && (amount.Before != "" || !unitWord.MatchString(amount.After)) {
			err = fmt.Errorf("%.40q is not a quantity: write one number, and at most its unit", r.cell(column).Text)
		}
		r.check(column, err)
		o.quantity, o.unit = amount.Number, cmp.Or(amount.After, o.unit)
	}
	return o
}

func isCurrency(text string) bool {
	_, err := currency.ParseISO(text)
	return err == nil || symbol.MatchString(text) || slices.Contains([]string{"円", "元", "rmb", "kr", "zł", "kč", "fr", "rs"}, sheet.Key(text))
}

// price is an amount with its currency: that of the row's currency column, the
// cell's own, or the mapping's.
func (b book) price(r *row, role string) string {
	column := b.columns[role]
	cell := r.cell(column)
	if isOpen(cell) {
		return ""
	}
	amount, err := cell.Amount(b.mark)
	for _, written := range []string{amount.Before, amount.After} {
		if written != "" && !isCurrency(written) {
			err = fmt.Errorf("%.40q is not a price: write one number, and at most its currency", cell.Text)
		}
	}
	r.check(column, err)
	if _, decimals, _ := strings.Cut(amount.Number, "."); len(decimals) == 1 {
		amount.Number += "0"
	}
	unit := cmp.Or(b.text(r, b.columns["currency"]), amount.After, amount.Before, b.currency)
	switch _, notCode := currency.ParseISO(unit); {
	case notCode == nil:
		return strings.ToUpper(unit) + " " + amount.Number
	case unit == "円" || unit == "元":
		return amount.Number + unit
	case symbol.MatchString(unit):
		return unit + amount.Number
	}
	return strings.TrimSpace(amount.Number + " " + unit)
}

// fill completes one of the mapping's sentences. It is not complete if a cell that it needs is blank.
func (b book) fill(r *row, o order, sentence string) (text string, complete bool) {
	complete = true
	text = placeholder.ReplaceAllStringFunc(sentence, func(found string) string {
		header := b.headerOf(found)
		value := b.text(r, header)
		switch header {
		case b.columns["due"]:
			value = o.due
		case b.columns["quantity"]:
			value = o.quantity
		}
		complete = complete && value != ""
		return value
	})
	return text, complete
}
