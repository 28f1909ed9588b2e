package shape_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

func ExampleSettle() {
	head, err := shape.ReadHead(strings.NewReader("Trial of May\n\nid;mass\n17;1,5\n40;2,5\n"))
	if err != nil {
		log.Fatal(err)
	}
	table, err := shape.Settle(head, shape.Hints{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Dialect.Separators(), table.Names, "from line", table.Head.Records[table.Body].Line, table.Kinds[0] == shape.Code)
	// Output: semicolons [id mass] from line 4 true
}
