package camera

import (
	"fmt"
	"runtime"
)

// Require returns nil if this program was built with OpenCV. Otherwise it
// returns [ErrNoOpenCV] with what to install, followed by commands, which
// should build or run the program with the tag.
func Require(commands string) error {
	if _, err := openCV(); err == nil {
		return nil
	}
	return fmt.Errorf("%w.\n\nInstall OpenCV 4 and a C++ compiler %s\n\nThen, in the project's folder:\n\n  %s",
		ErrNoOpenCV, installAdvice(runtime.GOOS), commands)
}

func installAdvice(system string) string {
	switch system {
	case "darwin":
		return "(gocv does not build against OpenCV 5):\n\n  xcode-select --install\n  brew install pkgconf opencv@4\n" +
			`  export PKG_CONFIG_PATH="$(brew --prefix opencv@4)/lib/pkgconfig"`
	case "windows":
		return "inside WSL (wsl --install -d Ubuntu-24.04):\n\n  " + aptInstall
	default:
		return "(here for Debian 12 or Ubuntu 24.04):\n\n  " + aptInstall
	}
}

const aptInstall = "sudo apt-get install --no-install-recommends g++ pkg-config libopencv-dev opencv-data"
