package main

import "errors"

type facesCmd struct{}

func describeFaceModel(*console, string, bool) error { return errors.ErrUnsupported }
