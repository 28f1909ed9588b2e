package workbook

import (
	"regexp"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"
)

// A date is stored as a count of days, and only its cell's format tells it from
// a measurement. excelize streams values but not formats, so the first rows are
// read both as stored and as shown, and compared.

var (
	// literalText is what a number format shows as it is: "kg", [Red], \h.
	literalText = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i)general`)
	dateLetters = regexp.MustCompile(`(?i)[ymdhs]`)
)

// showOnlyDates gives every date one format and takes away all others, so that
// only a date or a truth value is stored as a number and shown as something else.
func showOnlyDates(file *excelize.File) {
	if file.Styles == nil || file.Styles.CellXfs == nil {
		return
	}
	custom := map[int]bool{}
	if file.Styles.NumFmts != nil {
		for _, f := range file.Styles.NumFmts.NumFmt {
			custom[f.NumFmtID] = dateLetters.MatchString(literalText.ReplaceAllString(f.FormatCode, ""))
		}
	}
	file.Styles.NumFmts = nil
	const general, dateAndTime = 0, 22
	for _, style := range file.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil {
			isDate, isCustom := custom[*id]
			if isDate || !isCustom && isBuiltInDate(*id) {
				*id = dateAndTime
			} else {
				*id = general
			}
		}
	}
}

// isBuiltInDate follows the numbering of formats in ECMA-376, with its East Asian and Thai dates.
func isBuiltInDate(id int) bool {
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58 || 71 <= id && id <= 81
}

type meaning uint8

const (
	plain meaning = iota
	date
	truthValue
)

// dates turns into text the numbers that stand for dates or truth values.
type dates struct {
	from1904 bool
	columns  []meaning // of the latest number that learn has seen in each
}

func newDates(file *excelize.File) *dates {
	properties, _ := file.GetWorkbookProps()
	return &dates{from1904: properties.Date1904 != nil && *properties.Date1904}
}

func (d *dates) learn(stored, shown []string) {
	for j := range min(len(stored), len(shown)) {
		if j == len(d.columns) {
			d.columns = append(d.columns, plain)
		}
		switch {
		case !isNumber(stored[j]):
		case isNumber(shown[j]):
			d.columns[j] = plain
		case shown[j] == "TRUE" || shown[j] == "FALSE":
			d.columns[j] = truthValue
		default:
			d.columns[j] = date
		}
	}
}

func (d *dates) convert(cells []string) {
	for j, column := range d.columns[:min(len(cells), len(d.columns))] {
		if column == plain {
			continue
		}
		switch v, err := strconv.ParseFloat(cells[j], 64); {
		case err != nil:
		case column == date:
			cells[j] = d.format(v, cells[j])
		case v == 0:
			cells[j] = "FALSE"
		case v == 1:
			cells[j] = "TRUE"
		}
	}
}

func (d *dates) format(days float64, stored string) string {
	moment, err := excelize.ExcelDateToTime(days, d.from1904)
	switch {
	case err != nil:
		return stored
	case days < 1:
		return moment.Round(time.Second).Format(time.TimeOnly)
	case days == float64(int64(days)):
		return moment.Format(time.DateOnly)
	}
	return moment.Round(time.Second).Format(time.DateTime)
}
