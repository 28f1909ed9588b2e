package camera

import (
	"image"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// trackNumbers plays frames and lists the tracks seen in each.
func trackNumbers(frames []*image.Gray) [][]int {
	t := tracker{cascades: &fakeBackend{}}
	numbers := make([][]int, len(frames))
	for i, gray := range frames {
		for _, s := range t.step(gray) {
			numbers[i] = append(numbers[i], s.track)
		}
	}
	return numbers
}

func TestTrackerFollowsAFaceBetweenSweeps(t *testing.T) {
	backend := &fakeBackend{}
	tracker := tracker{cascades: backend}
	for i := range 3 * sweepEvery {
		face := toyAt(1, 50+4*float64(i), 60+float64(i), 50+float64(i))
		seen := tracker.step(scene(face))
		require.Len(t, seen, 1)
		assert.Equal(t, 1, seen[0].track)
		assert.Equal(t, 2, seen[0].eyesFound)
		assert.Less(t, cmplx.Abs(seen[0].eyes[rightEye]-face.at(usualEyes[rightEye])), 1.0)
	}
	assert.Equal(t, 3, backend.sweeps)
}

func TestTrackerNoticesANewcomerAtTheNextSweep(t *testing.T) {
	numbers := trackNumbers(film(sweepEvery+1, func(i int) []toy {
		return []toy{toyAt(1, 45, 75, 50), toyAt(2, 145, 75, 60)}[:min(i+1, 2)]
	}))
	assert.Equal(t, []int{1}, numbers[sweepEvery-1])
	assert.Equal(t, []int{1, 2}, numbers[sweepEvery])
}

func TestTrackerForgetsOnlyAfterALongAbsence(t *testing.T) {
	for absence, want := range map[int]int{maxMissedFrames: 1, maxMissedFrames + 1: 2} {
		numbers := trackNumbers(film(absence+sweepEvery+1, func(i int) []toy {
			if i >= 1 && i <= absence {
				return nil
			}
			return []toy{toyAt(1, 100, 75, 60)}
		}))
		assert.Empty(t, numbers[absence])
		assert.Equal(t, []int{want}, numbers[len(numbers)-1])
	}
}

func TestTrackerStartsAfreshAfterACut(t *testing.T) {
	numbers := trackNumbers(film(4, func(i int) []toy { return []toy{toyAt(uint64(1+i/2), 100, 75, 60)} }))
	assert.Equal(t, [][]int{{1}, {1}, {2}, {2}}, numbers)
}

func TestTrackerWaitsForACoveredFace(t *testing.T) {
	covered := toyAt(2, 100, 75, 60)
	covered.hidden = 1
	for frames, want := range map[int][]int{maxMissedFrames: {1}, maxMissedFrames + 1: {2}} {
		numbers := trackNumbers(film(maxMissedFrames+2, func(i int) []toy {
			if i >= 1 && i <= frames {
				return []toy{covered}
			}
			return []toy{toyAt(1, 100, 75, 60)}
		}))
		assert.Equal(t, make([][]int, maxMissedFrames), numbers[1:maxMissedFrames+1], "no verdict meanwhile")
		assert.Equal(t, want, numbers[maxMissedFrames+1], "the same face, or after long enough a new one")
	}
}

func TestAWeakFindNeedsAnEye(t *testing.T) {
	for hidden, want := range [][]int{{1}, {1}, nil} {
		face := toyAt(1, 100, 75, 60)
		face.hidden = hidden
		assert.Equal(t, want, trackNumbers([]*image.Gray{scene(face)})[0])
	}
}

func TestMinFace(t *testing.T) {
	gray := scene(toyAt(1, 100, 75, 26))
	assert.Empty(t, (&tracker{cascades: &fakeBackend{}}).step(gray))
	assert.Len(t, (&tracker{cascades: &fakeBackend{}, minFace: 24}).step(gray), 1)
}
