package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createTemp makes a file that has no name until link gives it the name temp,
// so that not even a killed process leaves a partial file behind.
func createTemp(temp string, perm fs.FileMode) (file *os.File, link func() error, err error) {
	const descriptors = "/proc/self/fd/"
	if _, err := os.Stat(descriptors); err != nil {
		return createNamed(temp, perm)
	}
	file, err = os.OpenFile(filepath.Dir(temp), os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil { // not every file system has unnamed files
		return createNamed(temp, perm)
	}
	return file, func() error {
		self := descriptors + strconv.Itoa(int(file.Fd()))
		return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, temp, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
