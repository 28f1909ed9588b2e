package camera

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/subspace/subspace/pca/eigenface"
)

// verdicts hears a letter a frame: the best match, as a capital if it is accepted.
func verdicts(frames string) string {
	var w voteWindow
	return strings.Map(func(r rune) rune {
		v := w.vote(eigenface.Match{Name: string(unicode.ToLower(r)), Known: unicode.IsUpper(r)})
		if v.Known {
			return unicode.ToUpper(rune(v.Name[0]))
		}
		return rune(v.Name[0])
	}, frames)
}

func TestVoteWindow(t *testing.T) {
	for name, c := range map[string]struct{ frames, want string }{
		"one photograph":          {"A", "A"},
		"a blink":                 {"AAAAAaaaAAA", "AAAAAAAAAAA"},
		"a stranger's lucky days": {"aaaAaAAaaaa", "aaaaaaaaaaa"},
		"a brief mix-up":          {"AAAABBAAA", "AAAAAAAAA"},
		"a close case, named":     {"AAaAaAaAaAaAaAaAaAaAaAa", "AAAAAAAAAAAAAAAAAAAAAAA"},
		"a close case, unnamed":   {"aaAaAaAaAaAaAaAaAaAaAaA", "aaaaaaaaaaaaaaaaaaaaaaa"},
		"a name is withdrawn":     {"AAAAAAAAAAAAAAAaaaaaaaaaaa", "AAAAAAAAAAAAAAAAAAAAAAAAaa"},
		"a name is corrected":     {"ABBBB", "AABBB"},
		"no name has a majority":  {"aBCABCABC", "aaaaaaaaa"},
	} {
		assert.Equal(t, c.want, verdicts(c.frames), name)
	}
}

func TestVoteWindowReportsTheMedianScoreOfItsName(t *testing.T) {
	var w voteWindow
	w.vote(eigenface.Match{Name: "a", Known: true, Score: 1})
	assert.InDelta(t, 1.5, w.vote(eigenface.Match{Name: "a", Known: true, Score: 2}).Score, 0)
	w.vote(eigenface.Match{Name: "b", Known: true, Score: 0})
	assert.InDelta(t, 2, w.vote(eigenface.Match{Name: "a", Score: 90}).Score, 0)
}

func TestVoteWindowNamesNobodyWithoutRecentEvidence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frames := rapid.StringOfN(rapid.RuneFrom([]rune("ABab")), 1, 60, -1).Draw(t, "frames")
		for i, verdict := range verdicts(frames) {
			if recent := frames[max(0, i+1-voteFrames) : i+1]; unicode.IsUpper(verdict) {
				assert.GreaterOrEqual(t, 5*strings.Count(recent, string(verdict)), 2*len(recent))
			}
		}
	})
}
