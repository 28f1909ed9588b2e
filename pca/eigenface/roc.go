package eigenface

import (
	"math"
	"slices"
)

// ROC traces what every threshold would do, from accepting nothing to accepting all.
type ROC struct {
	FalseAccept []float64 // the share of strangers' faces accepted
	TrueAccept  []float64 // the share of the enrolled's faces accepted
}

// NewROC compares two lists of scores, in which lower is closer. An enrolled
// face that no threshold can name rightly is given the score +Inf. If either
// list is empty, so is the curve.
func NewROC(enrolled, strangers []float64) ROC {
	if len(enrolled) == 0 || len(strangers) == 0 {
		return ROC{}
	}
	enrolled, strangers = slices.Sorted(slices.Values(enrolled)), slices.Sorted(slices.Values(strangers))
	roc := ROC{[]float64{0}, []float64{0}}
	for _, threshold := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(enrolled, strangers)))) {
		if !math.IsInf(threshold, 1) {
			roc.FalseAccept = append(roc.FalseAccept, float64(countWithin(strangers, threshold))/float64(len(strangers)))
			roc.TrueAccept = append(roc.TrueAccept, float64(countWithin(enrolled, threshold))/float64(len(enrolled)))
		}
	}
	return roc
}

// Area returns the area under the curve: the chance that an enrolled face
// scores better than a stranger's.
func (r ROC) Area() float64 {
	area := 0.0
	for i := 1; i < len(r.FalseAccept); i++ {
		area += (r.FalseAccept[i] - r.FalseAccept[i-1]) * (r.TrueAccept[i] + r.TrueAccept[i-1]) / 2
	}
	return area
}
