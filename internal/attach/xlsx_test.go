package attach

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func workbook(fill func(*excelize.File)) string {
	book := excelize.NewFile()
	defer book.Close()
	fill(book)
	return must(book.WriteToBuffer()).String()
}

func zipped(name string, size int) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(must(w.Create(name)).Write(make([]byte, size)))
	must(0, w.Close())
	return out.String()
}

func TestAWorkbookReadsAsItIsDisplayed(t *testing.T) {
	t.Parallel()
	got := readOne(t, workbook(func(book *excelize.File) {
		must(0, book.SetSheetRow("Sheet1", "A1", &[]string{"Part", "", "納期"}))
		must(0, book.SetCellStr("Sheet1", "A4", "Hinge, left"))
		must(0, book.SetCellInt("Sheet1", "B4", 12))
		must(0, book.SetCellValue("Sheet1", "C4", time.Date(2027, 2, 3, 0, 0, 0, 0, time.UTC)))
		must(0, book.SetCellStyle("Sheet1", "C4", "C4", must(book.NewStyle(&excelize.Style{NumFmt: 14}))))
		for _, sheet := range []string{"Costs", "備考"} {
			must(book.NewSheet(sheet))
			must(0, book.SetCellStr(sheet, "A1", "on "+sheet))
		}
		must(0, book.SetSheetVisible("Costs", false))
	}))
	const want = "[Sheet: Sheet1]\nPart,,納期\n\"Hinge, left\",12,2027-02-03\n[A hidden sheet was not read.]\n[Sheet: 備考]\non 備考"
	if got.Text != want {
		t.Errorf("got %+v", got)
	}
}

func TestALongWorkbookIsCut(t *testing.T) {
	t.Parallel()
	got := readOne(t, workbook(func(book *excelize.File) {
		must(0, book.SetSheetCol("Sheet1", "A1", new(strings.Fields(strings.Repeat(strings.Repeat("x", 500)+" ", 200)))))
	}))
	if !strings.HasSuffix(got.Text, cutNote) || len(got.Text) > maxFileText+len(cutNote) {
		t.Errorf("%d bytes (%s)", len(got.Text), got.Unreadable)
	}
}

func TestArchivesThatAreNotRead(t *testing.T) {
	t.Parallel()
	wantUnreadable(t, readOne(t, workbook(func(*excelize.File) {})), errEmpty)
	wantUnreadable(t, readOne(t, zipped("word/document.xml", 9)), errKind)
	wantUnreadable(t, readOne(t, zipped("xl/workbook.xml", 9)), errDamaged)
	wantUnreadable(t, readOne(t, zipped("xl/workbook.xml", maxUnzipped+1)), errExpands)
}
