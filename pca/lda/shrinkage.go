package lda

// A scatter sums up Zᵀ Z, where Z is the samples less their class means.
type scatter struct {
	samples, freedom float64
	features         float64 // that are not constant
	trace, square    float64 // the sums of its eigenvalues, and of their squares
	fourth           float64 // the sum of the fourth powers of the samples' lengths
}

func (s scatter) meanVariance() float64 { return s.trace / s.freedom / s.features }

// shrinkage follows [Options].Shrinkage. The automatic one brings the covariance
// nearest to the true one: it is the sampling error over the distance from the
// target, both squared (Ledoit and Wolf 2004).
func (s scatter) shrinkage(o Options) float64 {
	if o.Shrinkage != 0 || s.freedom >= 20*s.features {
		return max(0, o.Shrinkage)
	}
	sampling := max(0, (s.samples*s.fourth-s.square)/s.freedom)
	distance := s.square - s.trace*s.trace/s.features
	if !(distance > sampling) {
		return 1
	}
	return sampling / distance
}
