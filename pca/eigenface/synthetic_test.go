package eigenface_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// portrait draws a pattern of blobs that is the person's own. Each take moves
// it a little, changes the exposure and adds noise.
func portrait(person, take int) imageset.Image {
	const width, height, blobs = 20, 24, 24
	own := rand.New(rand.NewPCG(uint64(person), 0))
	chance := rand.New(rand.NewPCG(uint64(person), uint64(take)+1))
	dx, dy, exposure := 0.3*chance.NormFloat64(), 0.3*chance.NormFloat64(), 0.9+0.2*chance.Float64()
	m := imageset.New(width, height)
	for i := range m.Pix {
		m.Pix[i] = float32(exposure*128 + chance.NormFloat64())
	}
	for range blobs {
		x, y, depth := width*own.Float64()+dx, height*own.Float64()+dy, 90*own.Float64()-45
		for i := range m.Pix {
			u, v := float64(i%width)-x, float64(i/width)-y
			fall := 1 + (u*u+v*v)/8
			m.Pix[i] += float32(exposure * depth / (fall * fall))
		}
	}
	return m
}

// portraits returns the takes from first up to last of each person.
func portraits(first, last int, people ...int) imageset.Set {
	var set imageset.Set
	for _, person := range people {
		for take := first; take < last; take++ {
			label := fmt.Sprint("s", person)
			set.Items = append(set.Items, imageset.Item{File: fmt.Sprint(label, "/", take), Label: label, Image: portrait(person, take)})
		}
	}
	return set
}
