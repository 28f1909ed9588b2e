package eigenface_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// The protocols with ten splits are in bench/faces.

func dataPath(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("SUBSPACE_DATA")
	if dir == "" {
		t.Skip("SUBSPACE_DATA does not name the folder of real data")
	}
	return filepath.Join(dir, name)
}

func realSet(t testing.TB, name string) imageset.Set {
	t.Helper()
	set, err := imageset.Open(t.Context(), dataPath(t, name), imageset.Options{MaxPixels: eigenface.MaxPixels})
	require.NoError(t, err)
	return set
}

func orl(t testing.TB) (training, test imageset.Set) {
	return realSet(t, "orl").Split(func(_ imageset.Item, position int) bool { return position < 5 })
}

func TestORL(t *testing.T) {
	training, test := orl(t)
	m := train(t, training, eigenface.Options{})
	assert.GreaterOrEqual(t, evaluate(t, m, test).Correct, 188)
	for i, other := range nonFaces(m.Size()) {
		assert.False(t, identify(t, m, other).Known, "non-face %d", i)
	}
}

// OpenCV 4.6 also gets 180 right.
func TestPlainEigenfacesOnORL(t *testing.T) {
	training, test := orl(t)
	assert.Equal(t, 180, evaluate(t, train(t, training, plain), test).Correct)
}

func TestYaleB(t *testing.T) {
	lit, _ := realSet(t, "yale-b").Split(func(item imageset.Item, _ int) bool { return !strings.Contains(item.File, "Ambient") })
	training, test := lit.Split(func(_ imageset.Item, position int) bool { return position%8 == 0 })
	e := evaluate(t, train(t, training, eigenface.Options{}), test)
	assert.Equal(t, 444, e.Enrolled)
	assert.GreaterOrEqual(t, e.Correct, 440)
}

func TestOneSeriesOfTheCourse(t *testing.T) {
	training, test := realSet(t, "assignment6/faces").Split(func(item imageset.Item, position int) bool {
		return item.Label == "1" && position%2 == 0
	})
	m := train(t, training, eigenface.Options{})
	e := evaluate(t, m, test)
	assert.GreaterOrEqual(t, e.Named, 29)
	assert.LessOrEqual(t, e.Accepted, 2)
	elephant, err := imageset.ReadFile(dataPath(t, "assignment6/elephant.jpg"))
	require.NoError(t, err)
	for i, other := range append(nonFaces(m.Size()), elephant) {
		assert.False(t, identify(t, m, other).Known, "non-face %d", i)
	}
}

var plain = eigenface.Options{Method: eigenface.Eigenfaces, Lighting: eigenface.Raw}

func BenchmarkORL(b *testing.B) {
	training, test := orl(b)
	faces := test.Images()
	for name, o := range map[string]eigenface.Options{"plain": plain, "default": {}} {
		m := train(b, training, o)
		b.Run(name+"/Train", func(b *testing.B) {
			for b.Loop() {
				train(b, training, o)
			}
		})
		b.Run(name+"/Identify", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				identify(b, m, faces[i%len(faces)])
			}
		})
		b.Run(name+"/IdentifyAll", func(b *testing.B) {
			for b.Loop() {
				_, err := m.IdentifyAll(faces)
				require.NoError(b, err)
			}
		})
	}
}
