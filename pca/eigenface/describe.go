package eigenface

import (
	"fmt"
	"sort"
)

var (
	methodPhrases = [...]string{
		Subspaces:   "a subspace for each person",
		Eigenfaces:  "eigenfaces",
		Fisherfaces: "Fisherfaces",
	}
	lightingPhrases = [...]string{
		Raw:       "raw pixels",
		TanTriggs: "Tan-Triggs images",
		Gradients: "gradient directions",
	}
)

// Describe says, in a few sentences, what training chose and what to expect of it.
func (m *Model) Describe() []string {
	f, h := m.facts, m.facts.HeldOut
	people := fmt.Sprint(len(f.People), " people")
	if len(f.People) == 1 {
		people = "one person"
	}
	recogniser := fmt.Sprintf("Recogniser: %s, on %s", methodPhrases[f.Method], lightingPhrases[f.Lighting])
	if len(f.Trials) > 1 {
		recogniser += fmt.Sprintf(", chosen from %d by cross-validation", len(f.Trials))
	}
	lines := []string{
		fmt.Sprintf("Trained on %d images of %s, at %dx%d.", len(m.album.owners), people, f.Width, f.Height),
		recogniser + ".",
	}

	threshold := fmt.Sprintf("A face is unknown above a score of %.3g", f.Threshold)
	if len(h.Strangers) == 0 {
		lines = append(lines, threshold+", set from held-out images of the enrolled alone.",
			"False accepts could not be measured, and the rate aimed at has no effect, without strangers to calibrate on.")
	} else {
		lines = append(lines, fmt.Sprintf("%s, aiming to accept at most %.3g%% of strangers; it accepted %d of %d held-out strangers' images.",
			threshold, 100*f.FalseAccept, countWithin(h.Strangers, f.Threshold), len(h.Strangers)))
	}

	tested, named := len(h.Right)+len(h.Wrong), countWithin(h.Right, f.Threshold)
	if tested == 0 {
		return append(lines, "False rejects could not be measured: that takes several images of a person.")
	}
	lines = append(lines, fmt.Sprintf("Of %d held-out images of the enrolled, %d had the right best match and %d were named.", tested, len(h.Right), named))
	if 2*named < tested {
		lines = append(lines, "That is few. Add images, crop them alike, and see that nobody is enrolled under two names.")
	}
	return lines
}

// countWithin counts the sorted scores that a threshold accepts.
func countWithin(sorted []float64, threshold float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > threshold })
}
