package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
)

// facesFolder writes the takes from first up to last of each person: a patchwork
// that follows from the name, under noise.
func facesFolder(t *testing.T, first, last int, people ...string) string {
	t.Helper()
	const side, patch = 24, 4
	dir := t.TempDir()
	for _, person := range people {
		require.NoError(t, os.Mkdir(filepath.Join(dir, person), 0o777))
		var seed [32]byte
		copy(seed[:], person)
		shades := rand.New(rand.NewChaCha8(seed)).Perm(side * side / (patch * patch))
		for take := first; take < last; take++ {
			noise, file := rand.New(rand.NewPCG(uint64(take), uint64(shades[0]))), fmt.Appendf(nil, "P5 %d %d 255\n", side, side)
			for i := range side * side {
				file = append(file, byte(40+5*shades[i/side/patch*(side/patch)+i%side/patch]+noise.IntN(20)))
			}
			require.NoError(t, os.WriteFile(filepath.Join(dir, person, fmt.Sprint(take, ".pgm")), file, 0o666))
		}
	}
	return dir
}

func TestFacesTrainIdentifyAndEval(t *testing.T) {
	people, test, out := facesFolder(t, 0, 6, "ada", "b&b", "cy"), facesFolder(t, 6, 8, "ada", "cy", "zed"), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(people, "ada", "broken.png"), []byte("\x89PNG"), 0o666))
	model, page := filepath.Join(out, "faces.npz"), filepath.Join(out, "page.html")

	trained := invoke(t, "", "faces", "train", people, "-o", model, "--report", page)
	require.Equal(t, command.ExitOK, trained.status, trained.stderr)
	assert.Contains(t, trained.stdout, "18 images of 3 people")
	assert.Contains(t, trained.stderr, "skipped ada/broken.png: damaged image")
	assert.Equal(t, trained.stdout, mustRun(t, "info", model))
	for _, name := range []string{model, page} {
		if info, err := os.Stat(name); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		}
	}

	known, unknown := filepath.Join(test, "cy", "6.pgm"), filepath.Join(test, "zed", "6.pgm")
	some := invoke(t, "", "faces", "identify", model, known, filepath.Join(people, "ada", "broken.png"), unknown, "--json")
	assert.Equal(t, command.ExitFailure, some.status)
	assert.Contains(t, some.stderr, "broken.png")
	verdicts := decodeAs[[]map[string]any](t, some.stdout)
	require.Len(t, verdicts, 2)
	assert.Subset(t, verdicts[0], map[string]any{"file": known, "name": "cy", "known": true})
	assert.Subset(t, verdicts[1], map[string]any{"file": unknown, "known": false})
	assert.Less(t, verdicts[0]["score"], verdicts[1]["score"])
	assert.Contains(t, mustRun(t, "faces", "identify", model, unknown), "unknown (nearest: ")

	assert.Subset(t, decodeAs[map[string]any](t, mustRun(t, "faces", "eval", model, test, "--json")),
		map[string]any{"enrolled": 4.0, "named": 4.0, "baseline_correct": 4.0, "strangers": 2.0, "false_accepts": 0.0})
	assert.Contains(t, invoke(t, "", "faces", "eval", model, people).stderr, "18 of the 18 images tested were also trained on")

	require.NoError(t, os.Rename(filepath.Join(test, "cy"), filepath.Join(test, "b&b")))
	assert.Regexp(t, `Misnamed.* 2 of 4`, mustRun(t, "faces", "eval", model, test, "--report", page))
	assert.Contains(t, readFile(t, page), "ROC curve")
	assert.Contains(t, readFile(t, page), "Accepted as someone else")
	assert.Regexp(t, `(?s)Cross-validation.*Accuracy.* 18 of 18`, mustRun(t, "faces", "eval", people))
}

func TestFacesOfOnePerson(t *testing.T) {
	ada, model := filepath.Join(facesFolder(t, 0, 10, "ada"), "ada"), filepath.Join(t.TempDir(), "ada.npz")
	alone := mustRun(t, "faces", "train", ada, "-o", model)
	assert.Contains(t, alone, "False accepts could not be measured")
	assert.Contains(t, alone, "People: ada")
	assert.Contains(t, mustRun(t, "faces", "train", ada, "-o", model, "--strangers", facesFolder(t, 0, 3, "x", "y", "ada"), "--false-accept", "2,5%"),
		"at most 2.5% of strangers; it accepted 0 of 6")
}

func TestFacesRefusals(t *testing.T) {
	people, model := facesFolder(t, 0, 3, "ada", "cy"), filepath.Join(t.TempDir(), "faces.npz")
	mustRun(t, "faces", "train", people, "-o", model)
	face := filepath.Join(people, "ada", "0.pgm")
	for want, args := range map[string][]string{
		"overwrite an input":    {"train", people, "-o", face},
		"two outputs":           {"train", people, "-o", model, "--report", model},
		"such as 0.05":          {"train", people, "-o", model, "--false-accept", "5"},
		"fisherfaces":           {"train", people, "-o", model, "--method", "magic"},
		"no images":             {"train", t.TempDir(), "-o", model},
		"The model comes first": {"identify", face, model},
		"4x6":                   {"identify", model, writeFile(t, "tall.pgm", "P5 4 6 255\n"+strings.Repeat("x", 24))},
		"the model knows ada":   {"eval", model, facesFolder(t, 3, 4, "Ada")},
		"faces enroll":          {"train", filepath.Dir(writeFile(t, "clip.mp4", "a video")), "-o", model},
		"name its images":       {"identify", model, people},
		"a folder, not a model": {"eval", people, model},
		"is a model":            {"eval", model},
		"act on training":       {"eval", model, people, "--false-accept", "0.1"},
		"an output must not":    {"eval", model, people, "--report", model},
	} {
		assert.Contains(t, mustRefuse(t, append([]string{"faces"}, args...)...), want)
	}
}
