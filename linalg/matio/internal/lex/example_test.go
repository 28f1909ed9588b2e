package lex_test

import (
	"fmt"

	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

func ExampleDialect_Fields() {
	r := lex.Dialect{Delimiter: lex.Blanks, Quote: '"', Backslash: true}
	for field := range r.Fields([]byte(`"5 \" disk"   1,5`), 0) {
		value, isNumber := lex.Notation{Mark: ','}.Parse(field.Text)
		fmt.Printf("%s: %v\n", field.Text, isNumber && value == 1.5)
	}
	// Output:
	// 5 " disk: false
	// 1,5: true
}
