package shape

import (
	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

// markEvidence is what the sampled numbers tell about one of the two marks.
type markEvidence struct {
	sure        int  // numbers in which it can only be the decimal mark: 1.5, 0.125, 1,234.567
	doubtful    int  // numbers like 1.234
	grouped     bool // a sure number has the other mark between thousands
	besideWhole bool // a column has both 1.234 and 987, as counts would
	besideOther bool // a column has both 1.234 and 5,6, so one of them is a slip
	doubt       error
}

func (s *sample) weighMark(numeric []int, mark byte) (e markEvidence) {
	for _, j := range numeric {
		var doubtful, whole, other bool
		for line, c := range s.cellsIn(s.rows, j) {
			switch {
			case c.kind != number:
			case c.notation.Mark == 0:
				whole = true
			case c.notation.Mark != mark:
				other = true
			case c.notation.Grouped || lex.ThousandsSeparator(c.Text) != mark:
				e.sure, e.grouped = e.sure+1, e.grouped || c.notation.Grouped
			default:
				e.doubtful, doubtful = e.doubtful+1, true
				if e.doubt == nil {
					e.doubt = fault.New(fault.ErrAmbiguous,
						"the %q in %q may be a decimal mark or separate thousands; state the decimal mark", mark, c.Text).At(line, j+1)
				}
			}
		}
		e.besideWhole = e.besideWhole || doubtful && whole
		e.besideOther = e.besideOther || doubtful && other
	}
	return e
}

// Notation takes the decimal mark that most numbers of these columns are sure to
// have. If none is sure, custom decides, unless the numbers look like counts.
func (t *Table) Notation(numeric []int) (lex.Notation, error) {
	s := t.sample
	if s.hints.Decimal != 0 {
		return lex.Notation{Mark: s.hints.Decimal, Grouped: true}, nil
	}
	n := lex.Notation{Mark: '.'}
	own, other := s.weighMark(numeric, '.'), s.weighMark(numeric, ',')
	if other.sure > own.sure || other.sure == own.sure && other.doubtful > own.doubtful {
		n.Mark, own, other = ',', other, own
	}
	if own.sure > 0 {
		n.Grouped = own.grouped || own.sure > 1 && other.sure == 0 && other.doubtful > 1 && !other.besideOther
		return n, nil
	}
	// Semicolons come from the places that write decimal commas.
	if semicolons := s.Delimiter == ';'; semicolons && own.besideWhole || !semicolons && n.Mark == ',' {
		return n, own.doubt
	}
	return n, nil
}
