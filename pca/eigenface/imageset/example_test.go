package imageset_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

func ExampleLoad() {
	folder := fstest.MapFS{
		"faces/s10/1.pgm": {Data: []byte("P2 2 1 255 30 40")},
		"faces/s2/1.pgm":  {Data: []byte("P2 2 1 255 10 20")},
		"faces/s2/2.pgm":  {Data: []byte("P2 1 2 255 10 20")},
	}
	set, err := imageset.Load(context.Background(), folder, imageset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, item := range set.Items {
		fmt.Println(item.Label, item.Pix)
	}
	fmt.Println(set.Notes[0])
	// Output:
	// s2 [10 20]
	// s10 [30 40]
	// skipped faces/s2/2.pgm: wrong shape: 1x2, where the proportions of 2x1 are needed
}
