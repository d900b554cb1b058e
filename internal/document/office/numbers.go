package office

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	// excelDigits is the precision that Excel shows, behind which 0.1+0.2 is 0.3.
	excelDigits = 15
	// maxFormats is well above the 250 that Excel allows, and maxCode above its 255 characters.
	maxFormats, maxCode = 2000, 1000
	// maxRemembered bounds the values whose text is kept. Dates and prices repeat a lot.
	maxRemembered = 1 << 16

	isoDate = "yyyy-mm-dd"
	scratch = "Sheet1"
)

// numberFormat is a code such as "0.0%", or else the id of one that Excel has built in.
type numberFormat struct {
	id   int
	code string
}

// numbers shows values as Excel does, by putting each into a cell of an empty
// workbook that has its format. The zero value is ready to use.
type numbers struct {
	date1904 bool
	book     *excelize.File
	sections map[string][]section
	cells    map[numberFormat]string
	shown    map[shownKey]string
}

type shownKey struct {
	cell     string
	value    float64
	date1904 bool
}

// show returns stored in a format, or as it is if it is no number.
func (n *numbers) show(stored string, format numberFormat) string {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return stored
	}
	if format.code == "" && format.id == 0 || format.code == "@" || strings.EqualFold(format.code, "General") {
		return general(value)
	}
	if len(format.code) > maxCode {
		return general(value)
	}
	n.open()
	format.code = cmp.Or(format.code, regional(format.id))
	if format.code == "" {
		return n.inCell(format, value)
	}
	if n.sections[format.code] == nil {
		n.sections[format.code] = sectionsOf(format.code)
	}
	s, shown := pick(n.sections[format.code], value)
	// A value that its format hides still counts in totals.
	if s.code == "" || strings.Contains(s.signs, "@") {
		return general(value)
	}
	if strings.Contains(s.code, generalMark) {
		return strings.ReplaceAll(n.inCell(numberFormat{code: s.code}, 1), generalMark, general(shown))
	}
	return n.inCell(numberFormat{code: s.code}, shown)
}

func (n *numbers) open() {
	if n.book != nil {
		return
	}
	n.book = excelize.NewFile()
	n.sections, n.cells, n.shown = map[string][]section{}, map[numberFormat]string{}, map[shownKey]string{}
}

func (n *numbers) inCell(format numberFormat, value float64) string {
	key := shownKey{n.cell(format), value, n.date1904}
	text, found := n.shown[key]
	if !found {
		text = n.format(key)
	}
	if !found && len(n.shown) < maxRemembered {
		n.shown[key] = text
	}
	return text
}

// showDate is show for strict files, which store a date in ISO 8601.
func (n *numbers) showDate(stored string, format numberFormat) string {
	const day = 24 * 60 * 60
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if n.date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for _, layout := range [...]string{"2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, strings.TrimSuffix(stored, "Z")); err == nil && format != (numberFormat{}) {
			return n.show(general(float64(t.UnixMilli()-epoch.UnixMilli())/1000/day), format)
		}
	}
	return stored
}

func general(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', excelDigits-1, 64), 64)
	if size := math.Abs(value); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.FormatFloat(value, 'E', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// cell returns the cell that has a format, or "" if none can.
func (n *numbers) cell(format numberFormat) string {
	if cell, found := n.cells[format]; found || len(n.cells) >= maxFormats {
		return cell
	}
	cell := "A" + strconv.Itoa(len(n.cells)+1)
	style, err := n.book.NewStyle(format.style())
	if err != nil || n.book.SetCellStyle(scratch, cell, cell, style) != nil {
		cell = ""
	}
	n.cells[format] = cell
	return cell
}

func (f numberFormat) style() *excelize.Style {
	if f.code == "" {
		return &excelize.Style{NumFmt: f.id}
	}
	return &excelize.Style{CustomNumFmt: &f.code}
}

// regional returns a code for the built-in formats that follow the reader's
// region. The file does not say whether 01/02 is in January, nor which currency it means.
func regional(id int) string {
	switch {
	case id == 5, id == 6:
		return "#,##0;(#,##0)"
	case id == 7, id == 8:
		return "#,##0.00;(#,##0.00)"
	case id == 20, id == 32:
		return "h:mm"
	case id == 21, id == 33:
		return "h:mm:ss"
	case id == 22:
		return isoDate + " h:mm"
	case id == 14, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return isoDate
	}
	return ""
}

// format gives the plain number if excelize fails, since a format's code is the file's to choose.
func (n *numbers) format(key shownKey) (text string) {
	plain := general(key.value)
	defer func() {
		if recover() != nil {
			text = plain
		}
	}()
	if n.book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &key.date1904}) != nil || n.book.SetCellDefault(scratch, key.cell, pastHalf(plain)) != nil {
		return plain
	}
	text, err := n.book.GetCellValue(scratch, key.cell)
	if err != nil || strings.Contains(text, pastHalf(plain)) && pastHalf(plain) != plain {
		return plain
	}
	return strings.TrimSpace(text)
}

// pastHalf moves a number that ends in 5 by its last digit of precision. Excel rounds
// 1.005 up, as people do, where the nearest binary number rounds down.
func pastHalf(plain string) string {
	const margin = 4 // digits that no format shows
	_, decimals, _ := strings.Cut(plain, ".")
	if !strings.HasSuffix(decimals, "5") || decimals == "5" || len(plain) > excelDigits-margin {
		return plain
	}
	return plain + strings.Repeat("0", excelDigits-len(plain)) + "1"
}

func (n *numbers) close() {
	if n.book != nil {
		_ = n.book.Close() // it has no files to remove
	}
}
