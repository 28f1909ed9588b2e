package camera

import (
	"slices"

	"github.com/subspace/subspace/pca/eigenface"
)

const (
	// A verdict rests on this many frames: half a second, which outlasts a blink.
	juryFrames = 15
	// A name is given when this share of them accept the face under it, and is
	// withdrawn below the second share. The gap keeps a close case from flickering.
	shareToName, shareToKeep = 0.6, 0.4
)

// A jury steadies the verdict on one track.
type jury struct {
	recent  []eigenface.Match // oldest first
	verdict eigenface.Match
}

// hear takes one frame's match and returns the verdict: the commonest best
// match, and the median of its scores.
func (j *jury) hear(m eigenface.Match) eigenface.Match {
	if j.recent = append(j.recent, m); len(j.recent) > juryFrames {
		j.recent = j.recent[1:]
	}
	if !j.verdict.Known || j.accepting(j.verdict.Name) < shareToKeep {
		name := j.verdict.Name
		for _, m := range j.recent {
			if len(j.scores(m.Name)) > len(j.scores(name)) {
				name = m.Name
			}
		}
		j.verdict = eigenface.Match{Name: name, Known: j.accepting(name) >= shareToName}
	}
	scores := j.scores(j.verdict.Name)
	slices.Sort(scores)
	j.verdict.Score = (scores[(len(scores)-1)/2] + scores[len(scores)/2]) / 2
	return j.verdict
}

// accepting is the share of recent frames that accept the face as name.
func (j *jury) accepting(name string) float64 {
	n := 0
	for _, m := range j.recent {
		if m.Known && m.Name == name {
			n++
		}
	}
	return float64(n) / float64(len(j.recent))
}

// scores returns those of the recent frames whose best match is name.
func (j *jury) scores(name string) []float64 {
	var scores []float64
	for _, m := range j.recent {
		if m.Name == name {
			scores = append(scores, m.Score)
		}
	}
	return scores
}
