package sheet

import (
	"strings"
	"testing"
	"time"
)

func TestDates(t *testing.T) {
	t.Parallel()
	var table Table
	for spelling := range strings.SplitSeq("2031-06-24|2031/6/24|2031.06.24|20310624|24/06/2031|6/24/2031|24.6.2031|24-06-2031|"+
		"24 June 2031|24-Jun-31|24JUN2031|June 24th, 2031|24th of June 2031|Tue, Jun. 24 2031|Tuesday 24 June 2031|2031-Jun-24|6/24/31|"+
		"2031-06-24 00:00:00|2031-06-24T23:30:00+09:00|6/24/2031 5:00 PM|48023|48023.0|"+
		"2031年6月24日|２０３１年６月２４日（火）|2031年6月24日 火曜日|2031年6月24日 17:00|令和13年6月24日|R13.6.24", "|") {
		if got, err := table.Date(Cell{Text: spelling}, ""); err != nil || got != time.Date(2031, 6, 24, 0, 0, 0, 0, time.UTC) {
			t.Errorf("%s: %v, %v", spelling, got, err)
		}
	}
	for _, c := range []struct{ text, order, want string }{
		{"03/04/2031", "dmy", "2031-04-03"}, {"03/04/2031", "mdy", "2031-03-04"}, {"31/03/04", "ymd", "2031-03-04"},
		{"2031-03-04", "dmy", "2031-03-04"}, {"4/4/2031", "", "2031-04-04"}, {"令和元年5月1日", "", "2019-05-01"},
		{"03/04/2031", "", "ambiguous"}, {"3.4.2031", "", "ambiguous"}, {"24/07/31", "", "ambiguous"},
		{"6/24/2031", "dmy", "not a date in the order dmy"},
		{"2031-02-30", "", "not a date"}, {"24 June", "", "not a date"}, {"6月24日", "", "not a date"}, {"13年6月24日", "", "not a date"},
		{"June 2031", "", "not a date"}, {"2031", "", "not a date"}, {"1 2 xx", "dmy", "not a date"}, {"24-26 June 2031", "", "not a date"},
	} {
		date, err := table.Date(Cell{Text: c.text}, c.order)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && date.Format(time.DateOnly) != c.want || err != nil && c.want[0] == '2' {
			t.Errorf("%+v: %v, %v", c, date, err)
		}
	}
}

func TestAmounts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, mark string
		want       Amount
	}{
		{"12.0", "", Amount{Number: "12"}}, {"1,240.75", "", Amount{Number: "1240.75"}}, {"1.240,75 €", "", Amount{Number: "1240.75", After: "€"}},
		{"1\u202f240,5", "", Amount{Number: "1240.5"}}, {"CHF 1'240.50", "", Amount{Before: "CHF", Number: "1240.5"}},
		{"１，２００円", ".", Amount{Number: "1200", After: "円"}}, {"1.200", ",", Amount{Number: "1200"}}, {"0.125", "", Amount{Number: "0.125"}},
		{"-$3.5", "", Amount{Before: "$", Number: "-3.5"}}, {"1.24075E+03", "", Amount{Number: "1240.75"}}, {"12,34,567", "", Amount{Number: "1234567"}},
		{"40 EA", "", Amount{Number: "40", After: "EA"}},
	} {
		if got, err := (Cell{Text: c.text}).Amount(c.mark); err != nil || got != c.want {
			t.Errorf("%s: %+v, %v", c.text, got, err)
		}
	}
	for _, c := range [][3]string{{"1.234", "", "ambiguous"}, {"1,234", "", "ambiguous"}, {"12,5", ".", "marks"}, {"1.2.3", "", "marks"}, {"NaN", "", "not a number"}} {
		_, err := Cell{Text: c[0]}.Amount(c[1])
		wantError(t, err, c[2])
	}
}

func TestTheDecimalMarkComesFromTheFile(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"part;due_date\n1.200;12,5": ",", "part;due_date\n1,200;12.5": ".", "part;due_date\n1,200;7": "",
		"part,due_date\n\"1,200\",7": ".", "part,due_date\n\"12,5\",12.5": "",
	} {
		if got := must(Parse("f.csv", []byte(file), columns, Options{})).DecimalMark(columns...); got != want {
			t.Errorf("%q: got %q", file, got)
		}
	}
}
