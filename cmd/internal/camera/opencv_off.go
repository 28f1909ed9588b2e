//go:build !gocv

package camera

func openCV() (backend, error) { return nil, ErrNoOpenCV }
