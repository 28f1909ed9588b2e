package matio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/internal/unpack"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/mtx"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

// open unpacks the input and hands it to the reader of its format.
func (r *Reader) open(raw io.Reader) error {
	in, err := newInput(raw, nil)
	if err == nil && in.startsWith(unpack.GzipMagic) {
		in, err = newInput(unpack.Gzip(in.stream))
	}
	if err == nil && in.startsWith(unpack.ZipMagic) {
		in, err = newInput(openMember(in, r.options))
	} else if err == nil && r.options.Array != "" {
		err = fault.New(ErrArray, "it is no NPZ file, so it has no arrays to choose from")
	}
	if err != nil {
		return err
	}
	if in.startsWith(npy.Magic) {
		return r.openNPY(in)
	}
	if err := in.checkNotForeign(); err != nil {
		return err
	}
	text, err := r.options.decode(in)
	if err != nil {
		return err
	}
	head, err := shape.ReadHead(text)
	if err != nil {
		return err
	}
	if mtx.HasBanner(head.Text) {
		return r.openMarket(io.MultiReader(bytes.NewReader(head.Text), text))
	}
	return r.openText(head, text, in.file)
}

// input is some bytes, of which the first are known.
type input struct {
	start  string
	stream io.Reader
	file   *io.SectionReader // nil if the input cannot seek
}

// newInput takes the results of a function that opens a reader.
func newInput(r io.Reader, err error) (input, error) {
	if err != nil {
		return input{}, err
	}
	file, err := remainder(r)
	if err != nil {
		return input{}, err
	}
	stream := bufio.NewReaderSize(r, 64<<10)
	start, err := stream.Peek(512)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return input{string(start), stream, file}, err
}

func (in input) startsWith(magic string) bool { return strings.HasPrefix(in.start, magic) }

// remainder returns random access to the rest of in, or nil if it is a stream.
func remainder(in io.Reader) (*io.SectionReader, error) {
	file, ok := in.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil, nil
	}
	start, err1 := file.Seek(0, io.SeekCurrent)
	end, err2 := file.Seek(0, io.SeekEnd)
	if err1 != nil || err2 != nil || end == start { // devices claim to be empty
		return nil, nil //nolint:nilerr // a pipe
	}
	_, err := file.Seek(start, io.SeekStart)
	return io.NewSectionReader(file, start, end-start), err
}

// hold takes a stream into memory, so that it can be read in any order.
func hold(stream io.Reader, o Options) (*io.SectionReader, error) {
	limit := o.maxBytes() / 2 // it is held twice while it grows
	data, err := io.ReadAll(io.LimitReader(stream, limit+1))
	if err == nil && int64(len(data)) > limit {
		err = errCannotHold(limit)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

func errCannotHold(limit int64) error {
	return fault.New(ErrTooLarge, "from a pipe or a compressed file it must be held whole, and it has over %d MB; name a plain file, or save the array in row order", limit/1e6)
}

const (
	unpackAdvice = "unpack it first"
	exportAdvice = "save the table as CSV or NPY"
)

// foreignFormats are known by a signature at an offset, and not read.
var foreignFormats = []struct {
	offset              int
	magic, name, advice string
}{
	{0, unpack.GzipMagic, "a gzip file inside a compressed file", unpackAdvice},
	{0, unpack.ZipMagic, "a zip file inside a zip file", unpackAdvice},
	{4, "1AY&SY", "a bzip2 file", unpackAdvice},
	{0, "\xfd7zXZ\x00", "an xz file", unpackAdvice},
	{0, "\x28\xb5\x2f\xfd", "a Zstandard file", unpackAdvice},
	{0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive", unpackAdvice},
	{0, "Rar!\x1a\x07", "a RAR archive", unpackAdvice},
	{257, "ustar\x00", "a tar archive", unpackAdvice},
	{257, "ustar  \x00", "a tar archive", unpackAdvice},
	{0, "\xd0\xcf\x11\xe0", "an old Excel workbook (.xls), or one with a password", "save it as .xlsx or CSV"},
	{0, "PAR1\x15", "a Parquet file", exportAdvice},
	{0, "ARROW1\x00", "an Arrow or Feather file", exportAdvice},
	{0, "\x89HDF", "an HDF5 file", exportAdvice},
	{0, "CDF\x01", "a NetCDF file", exportAdvice},
	{0, "CDF\x02", "a NetCDF file", exportAdvice},
	{10, " MAT-file", "a MATLAB file", exportAdvice},
	{0, "RDX2\n", "an R data file", exportAdvice},
	{0, "RDX3\n", "an R data file", exportAdvice},
	{0, "X\n\x00\x00\x00", "an R data file", exportAdvice},
	{0, "$FL2@", "an SPSS file", exportAdvice},
	{0, "<stata_dta>", "a Stata file", exportAdvice},
	{12, "\xc2\xea\x81\x60", "a SAS data set", exportAdvice},
	{0, "SQLite format 3\x00", "an SQLite database", exportAdvice},
	{0, "\x80\x04\x95", "a Python pickle", exportAdvice},
	{0, "\x80\x05\x95", "a Python pickle", exportAdvice},
	{0, "%PDF-", "a PDF document", exportAdvice},
}

func (in input) checkNotForeign() error {
	for _, f := range foreignFormats {
		if f.offset < len(in.start) && strings.HasPrefix(in.start[f.offset:], f.magic) {
			return fault.New(ErrSyntax, "this is %s, which is not read; %s", f.name, f.advice)
		}
	}
	return nil
}
