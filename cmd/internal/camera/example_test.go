package camera_test

import (
	"fmt"
	"log"

	"github.com/subspace/subspace/cmd/internal/camera"
)

func ExampleParseSources() {
	sources, err := camera.ParseSources("0", "rtsp://me:secret@127.0.0.1/door")
	if err != nil {
		log.Fatal(err)
	}
	for _, source := range sources {
		fmt.Println(source, source.Live())
	}
	// Output:
	// camera 0 true
	// rtsp://127.0.0.1/door true
}
