package pca_test

import (
	"bytes"
	"io"
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/internal/archive"
)

func TestSaveAndLoad(t *testing.T) {
	x := linalg.Convert[float32](planted(1, 20, 3, 1e3, harmonic(3)))
	o := pca.Options{Components: 2, Standardize: true, Whiten: true, FeatureNames: []string{"a", "<b>", "=c"}, Metadata: map[string]string{"k": "v"}}
	saved, err := pca.Fit(t.Context(), x, o)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "model.npz")
	require.NoError(t, saved.Save(path))
	want, err := saved.Project(x)
	require.NoError(t, err)

	same, err := pca.Load[float32](path)
	require.NoError(t, err)
	got, err := same.Project(x)
	require.NoError(t, err)
	assertRows(t, rowsOf(want), got, 0)
	assert.Equal(t, encode(t, saved), encode(t, same))

	wider, err := pca.Load[float64](path)
	require.NoError(t, err)
	precise, err := wider.Project(linalg.Convert[float64](x))
	require.NoError(t, err)
	assertRows(t, rowsOf(want), precise, 1e-4)
}

func encode[T linalg.Float](t *testing.T, m *pca.Model[T]) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, m.Encode(&file))
	return file.Bytes()
}

func TestModelWithoutComponentsLoads(t *testing.T) {
	saved, err := pca.Fit(t.Context(), linalg.New[float64](3, 2), pca.Options{})
	require.NoError(t, err)
	m, err := pca.Decode[float64](bytes.NewReader(encode(t, saved)))
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1}, m.ConstantFeatures())
}

// The file holds p, with a third column of sevens, whitened. Never write it again.
func TestVersion1StillOpens(t *testing.T) {
	m, err := pca.Load[float64]("testdata/version1.npz")
	require.NoError(t, err)
	assertValues(t, pVariances, m.Variances(), 1e-14)
	assertValues(t, []float64{0.8, 0.2}, m.Ratios(), 1e-14)
	assertRows(t, [][]float64{{0.6, 0.8, 0}, {0.8, -0.6, 0}}, m.Axes(), 1e-14)
	assert.Equal(t, []float64{10, 20, 7}, m.Mean())
	assert.InDeltaSlice(t, []float64{math.Sqrt(26.0 / 3), math.Sqrt(36.5 / 3), 0}, m.Deviations(), 1e-14)
	assert.Equal(t, []string{"x", "y", "seven"}, m.FeatureNames())
	assert.Equal(t, map[string]string{"source": "four points"}, m.Metadata())
	assert.Equal(t, []int{2}, m.ConstantFeatures())
	assert.Equal(t, pca.Direct, m.Method())
	assert.Equal(t, 4, m.Samples())
	assert.True(t, m.Whitened())
	assert.False(t, m.Standardized())
}

func TestBadFiles(t *testing.T) {
	m, err := pca.Fit(t.Context(), from[float64](p), pca.Options{})
	require.NoError(t, err)
	whole := encode(t, m)
	rewritten := func(kind string, fields map[string]any) []byte {
		w := archive.NewWriter(kind)
		archive.PutMatrix(w, "components", m.Axes())
		archive.PutVector(w, "variances", m.Variances())
		archive.PutVector(w, "mean", m.Mean())
		archive.PutVector(w, "deviations", m.Deviations())
		w.SetFields(fields)
		var file bytes.Buffer
		require.NoError(t, w.Encode(&file))
		return file.Bytes()
	}
	_, err = pca.Decode[float64](bytes.NewReader(rewritten("pca", map[string]any{"samples": 4})))
	require.NoError(t, err, "the rewriting itself does no harm")
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"text":             {[]byte("x,y\n1,2\n"), pca.ErrNotModel},
		"truncated":        {whole[:len(whole)/2], pca.ErrDamaged},
		"altered":          {bytes.Replace(whole, []byte("direct"), []byte("dIrect"), 1), pca.ErrDamaged},
		"another kind":     {rewritten("lda", nil), pca.ErrWrongKind},
		"too few names":    {rewritten("pca", map[string]any{"samples": 4, "feature_names": []string{"x"}}), pca.ErrDamaged},
		"a missing column": {rewritten("pca", map[string]any{"samples": 4, "constant_features": []int{2}}), pca.ErrDamaged},
	} {
		_, err := pca.Decode[float64](bytes.NewReader(c.file))
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestNamesThatJSONWouldSpoilAreNotSaved(t *testing.T) {
	m, err := pca.Fit(t.Context(), from[float64](p), pca.Options{FeatureNames: []string{"\xe0", "\xe1"}})
	require.NoError(t, err)
	assert.ErrorContains(t, m.Encode(io.Discard), "not UTF-8")
}
