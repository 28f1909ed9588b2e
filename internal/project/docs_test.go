package project

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pages returns the text of the README and of each page under docs, by path.
func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

var (
	goBlock   = regexp.MustCompile("(?ms)^```go\r?\n(.*?)^```")
	codeSpan  = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	localLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// Each block of Go is a whole program. An overlay shows it to the compiler as
// a package of this module, without writing to the checkout.
func TestProgramsCompile(t *testing.T) {
	scratch, overlay := t.TempDir(), map[string]string{}
	args := []string{"build", "-buildvcs=false", "-overlay", filepath.Join(scratch, "overlay.json"), "."}
	for path, text := range pages(t) {
		for _, match := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			program, line := text[match[2]:match[3]], 1+strings.Count(text[:match[2]], "\n")
			assert.NotContains(t, program, "/internal/", "%s:%d imports what users cannot", path, line)
			name := fmt.Sprintf("%s_line%d", strings.TrimSuffix(filepath.Base(path), ".md"), line)
			file := filepath.Join(scratch, name+".go")
			require.NoError(t, os.WriteFile(file, []byte(program), 0o644))
			overlay[filepath.Join(name, "main.go")] = file
			args = append(args, "./"+name)
		}
	}
	require.NotEmpty(t, overlay, "no programs were found")
	description, err := json.Marshal(map[string]any{"Replace": overlay})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(scratch, "overlay.json"), description, 0o644))

	output, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, text := range pages(t) {
		for _, link := range localLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), link[1]))
			assert.NoError(t, err, path)
		}
	}
}
