package source_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg/matio"
)

func ExampleReadAll() {
	ctx := context.Background()
	in, err := source.Open(ctx, "-", "", strings.NewReader("x,y\n13,24\n7,16\n(2 rows)\n"))
	if err != nil {
		log.Fatal(err)
	}
	defer in.Close()
	table, err := source.ReadAll[float64](ctx, in, matio.Options{})
	fmt.Println(table.Layout.Names, table.Data.Rows(), in.LateNotes, err)
	// Output: [x y] 2 [skipped 1 line among or below the data: line 4] <nil>
}
