package shape

import "math"

func isWhole(v float64) bool    { return v == math.Trunc(v) }
func isFraction(v float64) bool { return !isWhole(v) }

// countsFrom reports whether values are first, first+1, first+2...
func countsFrom(first float64, values []float64) bool {
	for i, v := range values {
		if v != first+float64(i) {
			return false
		}
	}
	return len(values) > 0
}

// isMonotone reports whether values only rise or only fall.
func isMonotone(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] || (values[i] > values[i-1]) != (values[1] > values[0]) {
			return false
		}
	}
	return len(values) > 1
}

// isEven reports whether each step between values is within a tenth of the one before.
func isEven(values []float64) bool {
	for i := 2; i < len(values); i++ {
		step, before := values[i]-values[i-1], values[i-1]-values[i-2]
		if math.Abs(step-before) >= math.Abs(before)/10 {
			return false
		}
	}
	return len(values) > 2
}

// countsRows reports whether column j is 0, 1, 2... or 1, 2, 3...
func (s *sample) countsRows(rows []row, j int) bool {
	values := s.numbersIn(rows, j)
	return countsFrom(0, values) || countsFrom(1, values)
}

// distinctShare returns the different cells of column j as a share of all.
func (s *sample) distinctShare(rows []row, j int) float64 {
	seen, all := map[string]bool{}, 0
	for _, c := range s.cellsIn(rows, j) {
		seen[string(c.Text)] = true
		all++
	}
	return float64(len(seen)) / float64(max(all, 1))
}

func (s *sample) isDistinct(rows []row, j int) bool { return s.distinctShare(rows, j) == 1 }
