package eigenface

import "math"

const (
	// ownShare of the held-out faces mark how far an enrolled face strays. The
	// rest are blinks, hands and bad crops.
	ownShare = 0.9
	// ownMargin allows for faces to come, which differ more from the training
	// images than those do among themselves.
	ownMargin = 1.5
)

// strangerDistance is the score below which 1% of strangers come to one person's
// subspace. The part "cap" of bench/faces derives it from training images.
var strangerDistance = [...]float64{Raw: 0.076, TanTriggs: 0.96, Gradients: 0.27}

// threshold returns the highest score that is accepted. The strangers' scores
// come from the given number of people.
func (h HeldOut) threshold(falseAccept float64, people int, t Trial) float64 {
	own := h.ownThreshold(t)
	switch {
	case len(h.Strangers) > 0:
	case t.Method == Fisherfaces: // of two people, whose one discriminant strangers share
		return ownMargin * quantile(h.Right, 0.5)
	default:
		return own
	}
	limit, usual := lowerTail(h.Strangers, falseAccept), lowerTail(h.Strangers, DefaultFalseAccept)
	if len(h.Right) == 0 || usual <= own {
		return limit
	}
	// The fewer people were seen, the likelier the next comes closer than any of
	// them. So two people get the threshold that each would have alone, and the
	// strangers' scores gain weight as there are more.
	caution := 4 / float64(people+2)
	return limit * (1 - caution*(1-own/usual))
}

// ownThreshold needs no strangers.
func (h HeldOut) ownThreshold(t Trial) float64 {
	limit := ownMargin * quantile(h.Right, ownShare)
	if t.Method == Fisherfaces {
		return limit
	}
	return min(limit, max(strangerDistance[t.Lighting], quantile(h.Right, 0.5)))
}

// quantile interpolates among sorted values. Its positions are those at which
// the given share of further values is expected to fall below the result.
func quantile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	position := min(max(share*float64(len(sorted)+1)-1, 0), float64(len(sorted)-1))
	i, between := math.Modf(position)
	below, above := sorted[int(i)], sorted[min(int(i)+1, len(sorted)-1)]
	return below + between*(above-below)
}

// lowerTail is quantile, continued below the least value by the power law that
// passes through it and the median.
func lowerTail(sorted []float64, share float64) float64 {
	least, rank := sorted[0], share*float64(len(sorted)+1)
	if rank >= 1 || least == 0 || len(sorted) < 2 {
		return quantile(sorted, share)
	}
	exponent := math.Log(quantile(sorted, 0.5)/least) / math.Log(0.5*float64(len(sorted)+1))
	return least * math.Pow(rank, exponent)
}
