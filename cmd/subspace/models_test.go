package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
)

const fieldsPart = "fields"

// unsealed is a saved model in parts that can be edited.
type unsealed struct {
	manifest map[string]any
	parts    map[string][]byte // the arrays' files, and the manifest's fields
}

func unseal(t testing.TB, path string) unsealed {
	t.Helper()
	z, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer func() { _ = z.Close() }()
	m := unsealed{parts: map[string][]byte{}}
	for _, entry := range z.File {
		m.parts[entry.Name], err = fs.ReadFile(z, entry.Name)
		require.NoError(t, err)
	}
	require.NoError(t, json.Unmarshal(m.parts["manifest.json"], &m.manifest))
	delete(m.parts, "manifest.json")
	m.parts[fieldsPart], err = json.Marshal(m.manifest["fields"])
	require.NoError(t, err)
	return m
}

// oddFields returns the fields with each in turn set to odd values, which
// random bytes seldom spell.
func (m unsealed) oddFields(t testing.TB) (edits [][]byte) {
	t.Helper()
	var fields struct{ Model map[string]any }
	require.NoError(t, json.Unmarshal(m.parts[fieldsPart], &fields))
	for _, key := range slices.Sorted(maps.Keys(fields.Model)) {
		for _, odd := range []any{nil, -1, int64(1 << 40)} {
			model := maps.Clone(fields.Model)
			model[key] = odd
			edit, err := json.Marshal(map[string]any{"model": model})
			require.NoError(t, err)
			edits = append(edits, edit)
		}
	}
	return edits
}

// sealWith returns the model with one part replaced, and checksums to match.
func (m unsealed) sealWith(t *testing.T, replaced string, content []byte) []byte {
	t.Helper()
	parts, manifest := maps.Clone(m.parts), maps.Clone(m.manifest)
	parts[replaced] = content
	fields, err := json.Marshal(json.RawMessage(parts[fieldsPart]))
	if err != nil {
		t.Skip("the fields are not JSON")
	}
	delete(parts, fieldsPart)
	sums := map[string]uint32{}
	for name, part := range parts {
		sums[strings.TrimSuffix(name, ".npy")] = crc32.ChecksumIEEE(part)
	}
	manifest["fields"], manifest["fields_crc32"], manifest["array_crc32"] = json.RawMessage(fields), crc32.ChecksumIEEE(fields), sums
	parts["manifest.json"], err = json.Marshal(manifest)
	require.NoError(t, err)

	var file bytes.Buffer
	z := zip.NewWriter(&file)
	for name, part := range parts {
		w, err := z.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = w.Write(part)
		require.NoError(t, err)
	}
	require.NoError(t, z.Close())
	return file.Bytes()
}

// The checksums stop random changes before they reach the loaders, so this mends
// them. Every command must then use the model or refuse it, and never panic.
func FuzzModel(f *testing.F) {
	paths, err := filepath.Glob("../../pca/*/testdata/*.npz")
	require.NoError(f, err)
	var models []unsealed
	for i, path := range append(paths, "../../pca/testdata/version1.npz") {
		m := unseal(f, path)
		models = append(models, m)
		for j, name := range slices.Sorted(maps.Keys(m.parts)) {
			f.Add(uint8(i), uint8(j), m.parts[name])
			if name == fieldsPart {
				for _, edited := range m.oddFields(f) {
					f.Add(uint8(i), uint8(j), edited)
				}
			}
		}
	}
	folder := f.TempDir()
	model, face := filepath.Join(folder, "model.npz"), filepath.Join(folder, "face.pgm")
	require.NoError(f, os.WriteFile(face, []byte("P5 20 24 255\n"+strings.Repeat("a0z", 160)), 0o666))
	uses := map[any][][]string{
		"pca":   {{"project", model, "-", "--distances"}, {"reconstruct", model, "-"}},
		"lda":   {{"project", model, "-"}, {"predict", model, "-"}},
		"faces": {{"faces", "identify", model, face}},
	}

	f.Fuzz(func(t *testing.T, which, part uint8, content []byte) {
		m := models[int(which)%len(models)]
		name := slices.Sorted(maps.Keys(m.parts))[int(part)%len(m.parts)]
		require.NoError(t, os.WriteFile(model, m.sealWith(t, name, content), 0o666))
		intact := bytes.Equal(content, m.parts[name])
		for _, args := range append([][]string{{"info", model}}, uses[m.manifest["kind"]]...) {
			if r := invoke(t, "x,y,seven\n1,2,7\n3,5,7\n", args...); r.status != command.ExitOK {
				require.False(t, intact, r.stderr)
				require.Equal(t, command.ExitFailure, r.status, r.stderr)
				return
			}
		}
	})
}
