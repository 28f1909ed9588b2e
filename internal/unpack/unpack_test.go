package unpack_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"os"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/errs"
	"github.com/subspace/subspace/internal/unpack"
)

func gzipped(content []byte) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write(content) // to memory, which cannot fail
	_ = w.Close()
	return file.Bytes()
}

func ExampleGzip() {
	content, err := unpack.Gzip(bytes.NewReader(gzipped([]byte("x,y\n"))))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.Copy(os.Stdout, content); err != nil {
		log.Fatal(err)
	}
	// Output: x,y
}

func drain(in io.Reader) (int64, error) {
	content, err := unpack.Gzip(in)
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, content)
}

func TestGzipStopsAtTheLimit(t *testing.T) {
	eightGiB := bytes.Repeat(gzipped(make([]byte, 8<<20)), 1024)
	n, err := drain(bytes.NewReader(eightGiB))
	assert.ErrorIs(t, err, errs.TooLarge)
	assert.Less(t, n, int64(200<<20))
}

func TestGzipTellsDamageFromAFailedRead(t *testing.T) {
	file := gzipped([]byte("x,y\n1,2\n"))
	for n := 2; n < len(file); n++ {
		_, err := drain(bytes.NewReader(file[:n]))
		assert.ErrorIs(t, err, unpack.ErrDamaged, n)
		assert.NotErrorIs(t, err, io.EOF)

		broken := errors.New("broken")
		_, err = drain(io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(broken)))
		assert.Equal(t, broken, err, n)
	}
}

func TestZipMemberIsHeldToItsSize(t *testing.T) {
	open := func(claimed uint64) (io.Reader, error) {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		member, err := w.CreateRaw(&zip.FileHeader{Name: "a", Method: zip.Deflate, CompressedSize64: 8, UncompressedSize64: claimed})
		require.NoError(t, err)
		_, err = member.Write([]byte("\x01\x03\x00\xfc\xffabc")) // one uncompressed block
		require.NoError(t, err)
		require.NoError(t, w.Close())
		members, err := unpack.Members(io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())))
		require.NoError(t, err)
		return members[0].Open()
	}
	_, err := open(1 << 40)
	assert.ErrorIs(t, err, errs.TooLarge)
	content, err := open(2)
	require.NoError(t, err)
	_, err = io.ReadAll(content)
	assert.ErrorIs(t, err, unpack.ErrDamaged)
}
