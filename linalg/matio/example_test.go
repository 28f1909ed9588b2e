package matio_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

func ExampleRead() {
	const file = "length;width;species\n5,1;3,5;setosa\n7,0;3,2;versicolor\n"
	table, err := matio.Read[float64](strings.NewReader(file), matio.Options{Label: "species"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Layout.Names, table.Data.Row(0), table.Labels)
	// Output: [length width] [5.1 3.5] [setosa versicolor]
}

func ExampleBlocks() {
	r, err := matio.NewReader(strings.NewReader("1 2\n3 NA\n5 6\n"), matio.Options{Missing: matio.MissingDrop})
	if err != nil {
		log.Fatal(err)
	}
	rows := 0
	for block, err := range matio.Blocks[float32](r) {
		if err != nil {
			log.Fatal(err)
		}
		rows += block.Data.Rows()
	}
	fmt.Println(rows, "read,", r.Dropped(), "dropped")
	// Output: 2 read, 1 dropped
}

func ExampleParseError() {
	_, err := matio.Read[float64](strings.NewReader("x,y\n1,2\n3,4o\n"), matio.Options{Name: "points.csv"})
	fmt.Println(err)
	// Output: points.csv: line 3, column 2 ("y"): "4o" is not a number; correct it, or exclude the column
}

func ExampleCSVWriter() {
	w := matio.NewCSVWriter[float64](os.Stdout, []string{"name", "PC1", "PC2"})
	if err := w.Write(linalg.FromRows([][]float64{{0.5, -1}, {2, 1e-9}}), []string{"a, b", "=1+1"}); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// name,PC1,PC2
	// "a, b",0.5,-1
	// '=1+1,2,1e-09
}

func ExampleOptions_transpose() {
	const file = "gene\ts1\ts2\ts3\ntissue\tliver\tliver\tlung\nTP53\t5\t-999\t7\nMYC\t1\t2\t3\n"
	table, err := matio.Read[float64](strings.NewReader(file), matio.Options{
		Transpose: true, Label: "tissue", NA: []string{"-999"}, Missing: matio.MissingDrop,
	})
	if err != nil {
		log.Fatal(err)
	}
	for i := range table.Data.Rows() {
		fmt.Println(table.RowNumber(i), table.Text[0][i], table.Labels[i], table.Data.Row(i))
	}
	// Output:
	// 1 s1 liver [5 1]
	// 3 s3 lung [7 3]
}
