// Package matio reads matrices from delimited text, ARFF, word vectors, Matrix
// Market and NumPy's NPY and NPZ files, any of which may be gzipped. It writes
// CSV and NPY.
//
// [ReadFile] and [Read] return a whole table. For input that is larger than
// memory, [NewReader] reads the head and [Blocks] yields the rows a few
// megabytes at a time. The format is told by content.
//
// The shape of a text table (separator, decimal mark, title lines, header, and
// which columns hold numbers) is settled once, from its first rows, and every
// later row must keep to it. So one bad cell is a [ParseError] with its line
// and column: it never turns a column into text or drops a row. Where the head
// allows two readings the error is [ErrAmbiguous], and [Options] settles it.
//
// No row is lost silently. Each line of a table is data, the header, blank, or
// counted in one of [Layout.Notes].
//
// Text is parsed and formatted on all cores. Numbers are read as the nearest
// float64, and written with the fewest digits that read back the same.
package matio
