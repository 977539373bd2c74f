package token_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parleydesk/parley/discipline/content/internal/fold"
	"github.com/parleydesk/parley/discipline/content/internal/token"
)

// values spells out the values in a text.
func values(s string) string {
	text := fold.New(s)
	var all []string
	for _, t := range token.Phrases(token.Read(&text, nil)) {
		switch {
		case t.Kind == token.Date:
			all = append(all, fmt.Sprintf("%d-%d-%d", t.Day.Year, t.Day.Month, t.Day.Day))
		case t.Kind == token.Code:
			all = append(all, "#"+t.Key)
		case t.IsValue():
			all = append(all, t.Key)
		}
	}
	return strings.Join(all, " ")
}

var readings = map[string][]string{
	"1250":    {"1,250", "1250.00", "1.25k", "1'250", "１，２５０", "twelve hundred and fifty", "one thousand two hundred fifty", "千二百五十", "一二五〇"},
	"1250.5":  {"1,250.50", "1.250,5", "one thousand two hundred fifty point five"},
	"1200000": {"1.2 million", "12,00,000", "120万", "百二十万", "one million two hundred thousand"},
	"35000":   {"3万5千", "3万5000", "thirty-five thousand"},
	"24":      {"two dozen", "24kg", "24-pallet", "24台"},
	"-5":      {"at -5°", "at −5"},
	"4 6":     {"4-6 weeks", "4〜6週間"},
	"":        {"that one", "you may", "Thanks, Jan", "一部", "千葉", "at first"},

	"0-10-6":          {"Oct 6th", "6 October", "10月6日", "十月六日", "October the 6th", "the 6th of Oct.", "Oct. 6", "6-Oct", "sixth of October", "納期は10/6"},
	"2031-10-6":       {"2031-10-06", "2031/10/6", "October 6, 2031", "6 Oct 2031", "2031年10月6日"},
	"2031-10-13":      {"13/10/2031", "10/13/2031", "13.10.2031"},
	"0-5-1":           {"May 1", "1 May", "May first", "the first of May"},
	"0-10-6 0-10-13":  {"6 and 13 October", "October 6 or 13", "6-13 Oct", "the 6th or the 13th of October", "10月6日と13日", "10月6日から13日"},
	"4 0-10-6":        {"gate 4, 6 October"},
	"0-10-6 13":       {"October 6, 13 racks"},
	"#6/10":           {"on 6/10"},
	"#06/10/2031":     {"06/10/2031"},
	"31 0-2-0":        {"31 February"},
	"15:30":           {"15:30", "3:30 pm", "3:30P.M.", "午後3時半", "15時30分"},
	"0:00 12:00":      {"12 am to noon"},
	"#0205550142":     {"020-555-0142"},
	"#+442055501420":  {"+44 20 5550 1420", "+44 (20) 5550-1420"},
	"#ab12":           {"AB-12", "ab12"},
	"7731":            {"PO-7731", "PO7731", "PO #7731", "order no. 7731"},
	"#0042":           {"0042"},
	"a@b.example":     {"Write to A@b.example."},
	"https://b.ex/Cd": {"(https://b.ex/Cd)", "https://b.ex/Cd/をご覧ください"},
}

func TestValues(t *testing.T) {
	t.Parallel()
	for want, texts := range readings {
		for _, text := range texts {
			if got := values(text); got != want {
				t.Errorf("%q: want %q, got %q", text, want, got)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, texts := range readings {
		f.Add(texts[0])
	}
	f.Fuzz(func(t *testing.T, s string) {
		text := fold.New(s)
		var previous int32
		for _, tok := range token.Phrases(token.Read(&text, nil)) {
			if tok.Start < previous || tok.Start >= tok.End || int(tok.End) > len(text.S) || !tok.Day.Valid() {
				t.Fatalf("%q: %+v", s, tok)
			}
			if _, err := strconv.ParseFloat(tok.Key, 64); tok.Kind == token.Number && err != nil && len(tok.Key) < 300 {
				t.Fatalf("%q: the number %q", s, tok.Key)
			}
			previous = tok.Start
		}
	})
}

func grouped(n uint32, mark string) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s%s%03d", grouped(n/1000, mark), mark, n%1000)
}

type scale struct {
	value uint32
	word  string
}

func spell(n uint32, small []string, scales []scale) string {
	for _, s := range scales {
		if n >= s.value {
			return spell(n/s.value, small, scales) + s.word + spell(n%s.value, small, scales)
		}
	}
	if int(n) < len(small) {
		return small[n]
	}
	return strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")[n/10-2] + " " + small[n%10]
}

func FuzzNumber(f *testing.F) {
	for _, n := range []uint32{2, 10, 19, 101, 1000, 1100, 3871, 10001, 20500, 110110, 1000001, 123456789, 4000000000} {
		f.Add(n, uint8(n))
	}
	english := strings.Split(" one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", " ")
	japanese := strings.Split(" 一 二 三 四 五 六 七 八 九", " ")
	f.Fuzz(func(t *testing.T, n uint32, cents uint8) {
		n, cents = max(n, 2), cents%99+1
		whole := fmt.Sprint(n)
		decimal := strings.TrimRight(fmt.Sprintf("%d.%02d", n, cents), "0")
		for text, want := range map[string]string{
			grouped(n, ","): whole,
			fmt.Sprintf("$%s.%02d", grouped(n, ","), cents):                                                             decimal,
			fmt.Sprintf("%s,%02d €", grouped(n, "."), cents):                                                            decimal,
			spell(n, english, []scale{{1e9, " billion "}, {1e6, " million "}, {1e3, " thousand "}, {100, " hundred "}}): whole,
			spell(n, japanese, []scale{{1e8, "億"}, {1e4, "万"}, {1000, "千"}, {100, "百"}, {10, "十"}}):                     whole,
		} {
			if got := values(text); got != want {
				t.Errorf("%q: want %s, got %s", text, want, got)
			}
		}
	})
}

func FuzzDate(f *testing.F) {
	for days := uint16(0); days < 800; days += 37 {
		f.Add(days, days*7)
	}
	f.Fuzz(func(t *testing.T, days, minutes uint16) {
		at := time.Date(2000, 1, 1+int(days), 0, int(minutes%1440), 0, 0, time.UTC)
		for want, layouts := range map[string][]string{
			at.Format("2006-1-2"):                          {"2006-01-02", "2006/1/2", "2 January 2006", "Jan 2, 2006", "2006年1月2日"},
			at.Format("0-1-2"):                             {"on 2 Jan", "on January 2", "1月2日"},
			fmt.Sprintf("%d:%02d", at.Hour(), at.Minute()): {"15:04", "3:04 pm", "3:04PM", "15時4分"},
		} {
			for _, layout := range layouts {
				if got := values(at.Format(layout)); got != want {
					t.Errorf("%q: want %s, got %s", at.Format(layout), want, got)
				}
			}
		}
	})
}
