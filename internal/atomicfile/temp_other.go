//go:build !linux

package atomicfile

import (
	"io/fs"
	"os"
)

func createTemp(temp string, perm fs.FileMode) (file *os.File, link func() error, err error) {
	return createNamed(temp, perm)
}
