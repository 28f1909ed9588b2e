// Faces measures the recogniser's accuracy and speed, beside OpenCV's on the
// same images. It prints the figures in docs/faces.md.
//
//	go run ./bench/faces -data DIR [-python /usr/bin/python3] [cap] [closed] [open] [single] [speed]
//
// DIR holds orl, yale-b and assignment6. Without -python, which must have
// cv2.face, OpenCV is left out.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

var (
	dataDir   = flag.String("data", os.Getenv("SUBSPACE_DATA"), "the folder of data sets")
	python    = flag.String("python", "", "a Python that has cv2.face")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first of the ten splits")
)

const splits = 10

func main() {
	log.SetFlags(0)
	flag.Parse()
	parts := map[string]func(){"cap": onePersonCap, "closed": closedSet, "open": openSet, "single": singlePerson, "speed": speed}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"cap", "closed", "open", "single", "speed"}
	}
	for _, name := range names {
		if parts[name] == nil || *dataDir == "" {
			log.Fatal("usage: faces -data DIR [-python PATH] [cap] [closed] [open] [single] [speed]")
		}
		parts[name]()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// load leaves out Yale B's unlit images, and makes each file's name a full path.
func load(name string) imageset.Set {
	dir := filepath.Join(*dataDir, name)
	set := must(imageset.Open(context.Background(), dir, imageset.Options{}))
	for i, item := range set.Items {
		set.Items[i].File = filepath.Join(dir, item.File)
	}
	lit, _ := set.Split(func(item imageset.Item, _ int) bool { return !strings.HasSuffix(item.File, "Ambient.pgm") })
	return lit
}

func train(set imageset.Set, o eigenface.Options) *eigenface.Model {
	return must(eigenface.Train(context.Background(), set, o))
}

func firstFive(_ imageset.Item, position int) bool   { return position < 5 }
func everyEighth(_ imageset.Item, position int) bool { return position%8 == 0 }
func everyOther(_ imageset.Item, position int) bool  { return position%2 == 0 }

func seeded(split int) *rand.Rand { return rand.New(rand.NewPCG(*firstSeed+uint64(split), 0)) }

// atRandom chooses count images of each person.
func atRandom(set imageset.Set, count int, rng *rand.Rand) func(imageset.Item, int) bool {
	ranks := map[string][]int{}
	for _, label := range set.Labels() {
		ranks[label] = rng.Perm(len(set.Only(label).Items))
	}
	return func(item imageset.Item, position int) bool { return ranks[item.Label][position] < count }
}

func percent(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole)) }
