package project

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/subspace/subspace/"
	root   = "../.."
)

// layers runs from the bottom up, and names every package. A package may import
// only those of lower layers.
var layers = [][]string{
	{"internal/errs", "internal/kernel", "internal/kernel/gen", "internal/parallel", "internal/calibrate", "internal/atomicfile", "internal/project"},
	{"internal/constant", "internal/cost", "internal/memory", "internal/npy", "internal/unpack", "linalg/matio/internal/fault"},
	{"linalg/matio/internal/lex"},
	{"linalg/matio/internal/shape", "linalg/matio/internal/mtx"},
	{"plot", "cmd/assign6/internal/sample", "cmd/internal/format"},
	{"cmd/internal/report", "cmd/subspace/internal/workbook"},
	{"linalg"}, // everything from here up is numerical
	{"linalg/sparse", "internal/holdout"},
	{"linalg/matio", "internal/scratch", "internal/testmat", "pca/internal/archive", "pca/eigenface/imageset", "cmd/internal/command"},
	{"internal/inplace"},
	{"internal/eigen"},
	{"svd/internal/lanczos"},
	{"svd", "linalg/factor"},
	{"svd"},
	{"pca/internal/linear", "pca/internal/saved", "pca/internal/varimax"},
	{"pca"},
	{"pca/lda"},
	{"pca/eigenface"},
	{"cmd/internal/camera", "cmd/subspace/internal/source"},
	{"cmd/internal/camera/cameratest", "cmd/subspace/internal/reports"},
	{"cmd/assign6", "cmd/subspace", "bench", "bench/faces"},
}

// soleImporters keeps each heavy dependency behind one package.
var soleImporters = map[string]string{
	"github.com/fogleman/gg": "plot", "gocv.io/x/gocv": "cmd/internal/camera",
	"github.com/xuri/excelize": "cmd/subspace/internal/workbook",
}

func under(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

func layerOf(t *testing.T, pkg string) int {
	layer := slices.IndexFunc(layers, func(packages []string) bool { return slices.Contains(packages, pkg) })
	require.NotEqual(t, -1, layer, "%s has no place in the layers", pkg)
	return layer
}

// A source is a Go file that is not a test, whatever its build tags.
type source struct {
	name    string
	imports []string
	syntax  *ast.File
}

func sources(t *testing.T) map[string][]source {
	packages := map[string][]source{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		s := source{name: name, syntax: syntax}
		for _, spec := range syntax.Imports {
			s.imports = append(s.imports, strings.Trim(spec.Path.Value, `"`))
		}
		packages[path.Dir(name)] = append(packages[path.Dir(name)], s)
		return nil
	})
	require.NoError(t, err)
	require.Contains(t, packages, "svd")
	return packages
}

func TestImportsRunOneWay(t *testing.T) {
	for pkg, files := range sources(t) {
		layer := layerOf(t, pkg)
		for _, file := range files {
			for _, imported := range file.imports {
				if inner, ours := strings.CutPrefix(imported, module); ours {
					assert.Less(t, layerOf(t, inner), layer, "%s may not import %s", file.name, inner)
				}
				for dependency, importer := range soleImporters {
					assert.True(t, !under(imported, dependency) || pkg == importer, "%s: only %s may import %s", file.name, importer, dependency)
				}
			}
		}
	}
}

func TestEngineNeedsOnlyCPUID(t *testing.T) {
	packages := sources(t)
	for queue := []string{"linalg", "linalg/factor", "svd"}; len(queue) > 0; queue = queue[1:] {
		for _, file := range packages[queue[0]] {
			for _, imported := range file.imports {
				host, _, _ := strings.Cut(imported, "/")
				if inner, ours := strings.CutPrefix(imported, module); ours && !slices.Contains(queue, inner) {
					queue = append(queue, inner)
				} else if !ours && strings.Contains(host, ".") {
					assert.Equal(t, "github.com/klauspost/cpuid/v2", imported, file.name)
				}
			}
		}
		delete(packages, queue[0])
	}
}

// svd is there to be read, so it stays in plain, safe, sequential Go.
func TestSVDIsPlainGo(t *testing.T) {
	for _, file := range sources(t)["svd"] {
		assert.NotContains(t, file.imports, "unsafe", file.name)
		for node := range ast.Preorder(file.syntax) {
			_, starts := node.(*ast.GoStmt)
			assert.False(t, starts, "%s starts a goroutine", file.name)
		}
	}
	assembly, err := fs.Glob(os.DirFS(root), "svd/*.s")
	require.NoError(t, err)
	assert.Empty(t, assembly)
}

// Nothing can be imported, even by a test, that the module files do not name.
func TestNoGonum(t *testing.T) {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(path.Join(root, name))
		require.NoError(t, err)
		assert.NotContains(t, string(text), "gonum", name)
	}
}
