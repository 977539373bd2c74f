package files

import (
	"fmt"
	"strings"
)

// wording puts an order into one language's sentences. Each takes the order's name first.
type wording struct {
	dateLayout string

	lineOf                     string // an order's number and its line
	bare, withDue, whatAndDue  string
	withWhat, onlyQuantity     string
	counted, measured, perUnit string            // quantity, unit and item together
	prices                     map[string]string // by role
	priceOf                    string            // an order's name and its item
}

var wordings = map[string]wording{
	"en": {
		dateLayout: "2 January 2006", lineOf: "%s line %s",
		bare: "Order %s is on record.", withDue: "Order %s is due on %s.", withWhat: "Order %s is for %s.",
		whatAndDue: "Order %s is for %s and is due on %s.", onlyQuantity: "a quantity of %s",
		counted: "%[1]s %[2]s", measured: "%[1]s of %[2]s", perUnit: "%s %s", priceOf: "%s (%s)",
		prices: map[string]string{
			"price": "The price of order %s is %s.", "unit_price": "The unit price of order %s is %s.", "total": "The total of order %s is %s.",
		},
	},
	"ja": {
		dateLayout: "2006年1月2日", lineOf: "%s（明細%s）",
		bare: "注文%sは登録済みです。", withDue: "注文%sの納期は%sです。", withWhat: "注文%sは%sです。",
		whatAndDue: "注文%sは%sで、納期は%sです。", onlyQuantity: "数量%s",
		counted: "%[2]s、数量%[1]s", measured: "%[2]s、%[1]s", perUnit: "%s%s", priceOf: "%s（%s）",
		prices: map[string]string{"price": "注文%sの価格は%sです。", "unit_price": "注文%sの単価は%sです。", "total": "注文%sの合計金額は%sです。"},
	},
}

func (w wording) name(o order) string {
	if o.line == "" {
		return o.number
	}
	return fmt.Sprintf(w.lineOf, o.number, o.line)
}

func (w wording) what(o order) string {
	switch measure := strings.TrimSpace(fmt.Sprintf(w.perUnit, o.quantity, o.unit)); {
	case o.quantity == "":
		return o.item
	case o.item == "" && o.unit == "":
		return fmt.Sprintf(w.onlyQuantity, o.quantity)
	case o.item == "":
		return measure
	case o.unit == "":
		return fmt.Sprintf(w.counted, o.quantity, o.item)
	default:
		return fmt.Sprintf(w.measured, measure, o.item)
	}
}

func (w wording) describe(o order) string {
	switch name, what := w.name(o), w.what(o); {
	case what == "" && o.due == "":
		return fmt.Sprintf(w.bare, name)
	case what == "":
		return fmt.Sprintf(w.withDue, name, o.due)
	case o.due == "":
		return fmt.Sprintf(w.withWhat, name, what)
	default:
		return fmt.Sprintf(w.whatAndDue, name, what, o.due)
	}
}

func (w wording) describePrice(o order, role, price string) string {
	name := w.name(o)
	if o.item != "" {
		name = fmt.Sprintf(w.priceOf, name, o.item)
	}
	return fmt.Sprintf(w.prices[role], name, price)
}
