package eigenface_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Identify rules out most training images by a bound, and IdentifyAll compares them all.
func TestOneFaceGetsTheMatchOfAFullSearch(t *testing.T) {
	m := train(t, portraits(0, 2, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), plain)
	faces := append(portraits(2, 4, 0, 5, 11).Images(), nonFaces(m.Size())...)
	for stranger := 100; stranger < 200; stranger++ {
		faces = append(faces, portrait(stranger, 0))
	}
	matches, err := m.IdentifyAll(faces)
	require.NoError(t, err)
	for i, want := range matches {
		got := identify(t, m, faces[i])
		assert.Equal(t, want.Name, got.Name, "face %d", i)
		assert.InDelta(t, want.Score, got.Score, 1e-5, "face %d", i)
	}
}
