package main

// The sparse cases use text that every user has: the source of Go's standard library.

import (
	"context"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/sparse"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/svd"
)

// countWords returns the counts of the words of three letters or more in each Go file.
func countWords(ctx context.Context) (files []map[string]int, err error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(name) != ".go" {
			return err
		}
		text, err := fs.ReadFile(source, name)
		counts := map[string]int{}
		for word := range strings.FieldsFuncSeq(strings.ToLower(string(text)), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if len(word) >= 3 {
				counts[word]++
			}
		}
		files = append(files, counts)
		return err
	})
	return files, err
}

// tfidf has a row of norm 1 for each file, and a column for each word that is in several.
func tfidf(files []map[string]int) (sparse.Matrix[float64], error) {
	filesWith := map[string]int{}
	for _, counts := range files {
		for word := range counts {
			filesWith[word]++
		}
	}
	maps.DeleteFunc(filesWith, func(_ string, count int) bool { return count < 2 })
	words := slices.Sorted(maps.Keys(filesWith))

	var entries []sparse.Entry[float64]
	for i, counts := range files {
		start, norm := len(entries), 0.0
		for _, word := range slices.Sorted(maps.Keys(counts)) {
			if j, kept := slices.BinarySearch(words, word); kept {
				value := float64(counts[word]) * (1 + math.Log(float64(len(files))/float64(filesWith[word])))
				entries, norm = append(entries, sparse.Entry[float64]{Row: i, Col: j, Value: value}), math.Hypot(norm, value)
			}
		}
		for p := start; p < len(entries); p++ {
			entries[p].Value /= norm
		}
	}
	return sparse.New(len(files), len(words), entries)
}

// triplets lists the entries of x for a peer, after a row with its shape.
func triplets(x sparse.Matrix[float64]) matrix {
	n, d := x.Dims()
	list := []float64{float64(n), float64(d), 0}
	for i := range n {
		for j, v := range x.Row(i) {
			list = append(list, float64(i), float64(j), v)
		}
	}
	return linalg.Wrap(len(list)/3, 3, list)
}

// axesError returns the largest ‖XᵀX·v - λ·v‖ / λ, for X centred or not.
func axesError(x sparse.Matrix[float64], centred bool, eigenvalues []float64, axes matrix) (worst float64) {
	n, d := x.Dims()
	scores, images := linalg.New[float64](n, axes.Rows()), linalg.New[float64](d, axes.Rows())
	x.Apply(scores, axes.T().Clone())
	if centred {
		scores = scores.Minus(linalg.ColumnMeans(scores)).Clone()
	}
	x.ApplyT(images, scores)
	residuals := images.T().Clone()
	for i, value := range eigenvalues {
		linalg.Axpy(-value, axes.Row(i), residuals.Row(i))
		worst = max(worst, linalg.Norm(residuals.Row(i))/value)
	}
	return worst
}

func sparseContests() []contest {
	var (
		once sync.Once
		x    sparse.Matrix[float64]
		err  error
	)
	// Both sides answer with singular values, or variances, and axes.
	add := func(name, function string, k int, centred bool, run func(context.Context) (func() []matrix, error)) contest {
		return contest{name: name, group: group{Name: "Sparse, against SciPy and scikit-learn", Floor: 2}, prepare: func(ctx context.Context) (trial, error) {
			once.Do(func() {
				var files []map[string]int
				if files, err = countWords(ctx); err == nil {
					x, err = tfidf(files)
				}
			})
			var answer func() []matrix
			work := func() (err error) {
				answer, err = run(ctx)
				return err
			}
			return trial{
				ours: ourSide(work, func() []matrix { return answer() }),
				job:  job{Function: function, K: k}, inputs: []*input{inputOf(triplets(x))}, tolerance: 2e-8, peerTolerance: approximate,
				judge: func(answer []matrix) float64 {
					n, _ := x.Dims()
					eigenvalues := linalg.MulEntries(answer[0], answer[0])
					if centred {
						eigenvalues = linalg.Scaled(float64(n-1), answer[0])
					}
					return axesError(x, centred, eigenvalues.Row(0), answer[1])
				},
			}, err
		}}
	}
	return []contest{
		add("words of Go's source, SVD, k = 100", "sparse_svd", 100, false, func(ctx context.Context) (func() []matrix, error) {
			r, err := svd.Truncated(ctx, x, 100, svd.TruncatedOptions{})
			return func() []matrix { return []matrix{asRow(r.S), r.Vt} }, err
		}),
		add("words of Go's source, PCA, k = 50", "sparse_pca", 50, true, func(ctx context.Context) (func() []matrix, error) {
			model, err := pca.FitSparse(ctx, x, pca.Options{Components: 50})
			return func() []matrix { return []matrix{asRow(model.Variances()), model.Axes()} }, err
		}),
	}
}
