package camera

import (
	"slices"

	"github.com/subspace/subspace/pca/eigenface"
)

const (
	// A verdict rests on this many frames: half a second, which outlasts a blink.
	voteFrames = 15
	// A name is given when this share of them accept the face under it, and is
	// withdrawn below the second share. The gap keeps a close case from flickering.
	shareToName, shareToKeep = 0.6, 0.4
)

// A voteWindow steadies the verdict on one track.
type voteWindow struct {
	recent  []eigenface.Match // oldest first
	verdict eigenface.Match
}

// vote takes one frame's match and returns the verdict: the commonest best
// match, and the median of its scores.
func (w *voteWindow) vote(m eigenface.Match) eigenface.Match {
	if w.recent = append(w.recent, m); len(w.recent) > voteFrames {
		w.recent = w.recent[1:]
	}
	if !w.verdict.Known || w.accepting(w.verdict.Name) < shareToKeep {
		name := w.verdict.Name
		for _, m := range w.recent {
			if len(w.scores(m.Name)) > len(w.scores(name)) {
				name = m.Name
			}
		}
		w.verdict = eigenface.Match{Name: name, Known: w.accepting(name) >= shareToName}
	}
	scores := w.scores(w.verdict.Name)
	slices.Sort(scores)
	w.verdict.Score = (scores[(len(scores)-1)/2] + scores[len(scores)/2]) / 2
	return w.verdict
}

// accepting is the share of recent frames that accept the face as name.
func (w *voteWindow) accepting(name string) float64 {
	n := 0
	for _, m := range w.recent {
		if m.Known && m.Name == name {
			n++
		}
	}
	return float64(n) / float64(len(w.recent))
}

// scores returns those of the recent frames whose best match is name.
func (w *voteWindow) scores(name string) []float64 {
	var scores []float64
	for _, m := range w.recent {
		if m.Name == name {
			scores = append(scores, m.Score)
		}
	}
	return scores
}
