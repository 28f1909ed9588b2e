package matio

import (
	"io"
	"strings"

	"github.com/subspace/subspace/internal/unpack"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// foreignZips are known by one of their files, and not read.
var foreignZips = []struct{ member, message string }{
	{"xl/workbook.xml", "this zip file is an Excel workbook, which only the subspace command reads; save the sheet as CSV"},
	{"xl/workbook.bin", "this is a binary Excel workbook (.xlsb), which is not read; save it as .xlsx or CSV"},
	{"content.xml", "this is an OpenDocument file (.ods), which is not read; save it as .xlsx or CSV"},
	{"Index/Document.iwa", "this is a Numbers spreadsheet, which is not read; export it as .xlsx or CSV"},
	{"indptr.npy", "this is a sparse matrix of SciPy, which is not read; save it with scipy.io.mmwrite"},
	{"manifest.json", "this is a saved model, not a table"},
}

// openMember opens the chosen array of an NPZ file, or the only file of any zip.
func openMember(in input, o Options) (_ io.Reader, err error) {
	if in.file == nil { // a zip's directory is at its end
		if in.file, err = hold(in.stream, o); err != nil {
			return nil, err
		}
	}
	members, err := unpack.Members(in.file)
	if err != nil {
		return nil, fault.New(ErrSyntax, "this zip file cannot be opened: %v", err)
	}
	if chosen, ok := unpack.Find(members, strings.TrimSuffix(o.Array, ".npy")+".npy"); ok {
		return chosen.Open()
	}
	var arrays []string
	for _, m := range members {
		if name, ok := strings.CutSuffix(m.Name, ".npy"); ok {
			arrays = append(arrays, name)
		}
	}
	if o.Array != "" {
		return nil, fault.New(ErrArray, "it has no array %.40q; its arrays are: %s", o.Array, fault.Listed(arrays))
	}
	for _, foreign := range foreignZips {
		if _, ok := unpack.Find(members, foreign.member); ok {
			return nil, fault.New(ErrSyntax, "%s", foreign.message)
		}
	}
	switch {
	case len(members) == 1:
		return members[0].Open()
	case len(arrays) > 0:
		return nil, fault.New(ErrArray, "it holds the arrays %s; say which", fault.Listed(arrays))
	}
	return nil, fault.New(ErrSyntax, "this zip file holds %d files, not one table; %s", len(members), unpackAdvice)
}
