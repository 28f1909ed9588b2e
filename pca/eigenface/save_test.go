package eigenface_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/internal/archive"
)

func encode(t testing.TB, m *eigenface.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, m.Encode(&file))
	return file.Bytes()
}

func TestSavedModelIsWholeAndPrivate(t *testing.T) {
	training, test := portraits(0, 4, 1, 2, 3), portraits(4, 6, 1, 2, 9)
	for _, method := range methods {
		m := train(t, training, eigenface.Options{Method: method})
		path := filepath.Join(t.TempDir(), "faces.npz")
		require.NoError(t, m.Save(path))
		loaded, err := eigenface.Load(path)
		require.NoError(t, err)
		assert.Equal(t, evaluate(t, m, test), evaluate(t, loaded, test))
		assert.Equal(t, encode(t, m), encode(t, loaded))
		if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		}
	}
}

// The fixtures were trained on portraits(0, 3, 1, 2, 3). They are never made
// again: a change that alters their scores breaks the models that users have.
func TestVersion1Opens(t *testing.T) {
	for i, score := range []float64{0.022442, 0.262977, 0.091597} {
		m, err := eigenface.Load(fmt.Sprintf("testdata/v1-%v-%v.npz", methods[i], lightings[i]))
		require.NoError(t, err)
		assert.Equal(t, []string{"s1", "s2", "s3"}, m.People())
		assert.Equal(t, portrait(2, 0).Gray(), m.Portrait("s2").Gray())
		match := identify(t, m, portrait(2, 5))
		assert.Equal(t, "s2", match.Name)
		assert.True(t, match.Known)
		assert.InEpsilon(t, score, match.Score, 1e-3)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	archived := func(kind string, fields map[string]any) []byte {
		w := archive.NewWriter(kind)
		w.SetFields(fields)
		w.PutInts("thumbnail_size", []int{1, 1})
		var file bytes.Buffer
		require.NoError(t, w.Encode(&file))
		return file.Bytes()
	}
	for want, file := range map[error][]byte{
		eigenface.ErrNotModel:  []byte("P5 1 1 255\nx"),
		eigenface.ErrWrongKind: archived("pca", nil),
		eigenface.ErrDamaged:   archived("faces", map[string]any{"width": 1 << 30, "height": 1 << 30, "method": "subspaces", "lighting": "raw"}),
	} {
		_, err := eigenface.Decode(bytes.NewReader(file))
		assert.ErrorIs(t, err, want)
	}
}
