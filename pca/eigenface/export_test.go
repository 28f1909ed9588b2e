package eigenface

import "github.com/subspace/subspace/pca/eigenface/imageset"

// Features returns what a recogniser sees in place of m.
func (l Lighting) Features(m imageset.Image) []float32 { return l.rows([]imageset.Image{m}).Row(0) }
