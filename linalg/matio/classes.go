package matio

import (
	"cmp"
	"slices"
	"strings"

	"github.com/maruel/natural"
	"golang.org/x/text/unicode/norm"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

// Classes numbers the distinct labels from 0, so that labels[i] is
// names[ids[i]]. The names are in natural order or, if all are numbers, in
// order of value; "1" and "1.0" are then one class.
//
// A rare label that differs from a common one only in letter case, width or a
// final period is most likely a slip, and gives [ErrAmbiguous].
func Classes(labels []string) (ids []int, names []string, err error) {
	return Table[float64]{Labels: labels}.Classes()
}

// Classes is the function [Classes] on t.Labels, with t's row numbers in its error.
func (t Table[T]) Classes() (ids []int, names []string, err error) {
	labels := t.Labels
	counts := map[string]int{}
	for _, label := range labels {
		if counts[label]++; counts[label] == 1 {
			names = append(names, label)
		}
	}

	compare := func(a, b string) int { return cmp.Or(natural.Compare(a, b), strings.Compare(a, b)) }
	if values, ok := numericLabels(names); ok {
		compare = func(a, b string) int { return cmp.Compare(values[a], values[b]) }
	} else if err := t.checkSpelling(names, counts); err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(names, compare)

	idOf := make(map[string]int, len(names))
	spellings := names
	names = nil
	for _, name := range spellings {
		if names == nil || compare(names[len(names)-1], name) != 0 {
			names = append(names, name)
		}
		idOf[name] = len(names) - 1
	}
	ids = make([]int, len(labels))
	for i, label := range labels {
		ids[i] = idOf[label]
	}
	return ids, names, nil
}

// numericLabels returns the value of each name, if all are plain numbers.
// Codes such as 007, 1e5, 1.10 beside 1.1, or of more digits than a float64
// holds, are not.
func numericLabels(names []string) (map[string]float64, bool) {
	values := make(map[string]float64, len(names))
	for _, name := range names {
		v, ok := lex.ParsePlain([]byte(name))
		if !ok {
			return nil, false
		}
		shortest := string(lex.AppendNumber(nil, v, 64))
		whole, fraction, _ := strings.Cut(name, ".")
		if name != shortest && (whole != shortest || strings.Trim(fraction, "0") != "") {
			return nil, false
		}
		values[name] = v
	}
	return values, true
}

func (t Table[T]) checkSpelling(names []string, counts map[string]int) error {
	const rarity = 5 // how many times commoner the usual spelling must be
	commonest := map[string]string{}
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = strings.TrimSuffix(toLower(norm.NFKC.String(name)), ".")
		if usual, ok := commonest[keys[i]]; !ok || counts[name] > counts[usual] {
			commonest[keys[i]] = name
		}
	}
	for i, name := range names {
		// Single letters and pairs differ by case on purpose: alleles Aa and aa.
		if usual := commonest[keys[i]]; len(keys[i]) > 2 && counts[name]*rarity <= counts[usual] {
			return fault.New(ErrAmbiguous, "the label %.40q in row %d of the data looks like a slip for %.40q, which %d rows have; correct it or, if it is another class, rename it",
				name, t.RowNumber(slices.Index(t.Labels, name)), usual, counts[usual])
		}
	}
	return nil
}
