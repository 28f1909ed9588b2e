package imageset

import (
	"bytes"
	"encoding/binary"

	"github.com/kovidgoyal/imaging/prism/meta/jpegmeta"
)

// orientation says where an upright image's pixel lies in the stored one.
type orientation struct{ transpose, flipX, flipY bool }

// exifOrientations is indexed by the value of the EXIF tag.
var exifOrientations = [...]orientation{
	2: {flipX: true},
	3: {flipX: true, flipY: true},
	4: {flipY: true},
	5: {transpose: true},
	6: {transpose: true, flipY: true},
	7: {transpose: true, flipX: true, flipY: true},
	8: {transpose: true, flipX: true},
}

func jpegExif(file []byte) []byte {
	metadata, err := jpegmeta.ExtractMetadata(bytes.NewReader(file))
	if err != nil || metadata == nil {
		return nil
	}
	return bytes.TrimPrefix(metadata.ExifData(), []byte("Exif\x00\x00"))
}

// tiffExif returns the whole file, since EXIF data is a TIFF file without pixels.
func tiffExif(file []byte) []byte { return file }

// readOrientation looks at the first directory alone. Cameras and editors often
// leave the later ones broken, and a full parser then fails or loops.
func readOrientation(exif []byte) orientation {
	const headerBytes, entryBytes, orientationTag = 8, 12, 0x112
	if len(exif) < headerBytes {
		return orientation{}
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	start := order.Uint32(exif[4:])
	if uint64(start)+2 > uint64(len(exif)) {
		return orientation{}
	}
	count, entries := order.Uint16(exif[start:]), exif[start+2:]
	for ; count > 0 && len(entries) >= entryBytes; count, entries = count-1, entries[entryBytes:] {
		if value := int(order.Uint16(entries[8:])); order.Uint16(entries) == orientationTag && value < len(exifOrientations) {
			return exifOrientations[value]
		}
	}
	return orientation{}
}

func (o orientation) size(stored size) size {
	if o.transpose {
		return size{stored.height, stored.width}
	}
	return stored
}

// upright rearranges the samples of an image that has the stored size.
func upright[T uint8 | float32](o orientation, samples []T, stored size) []T {
	if o == (orientation{}) {
		return samples
	}
	origin, right, down := 0, 1, stored.width
	if o.flipX {
		origin, right = stored.width-1, -right
	}
	if o.flipY {
		origin, down = origin+(stored.height-1)*stored.width, -down
	}
	if o.transpose {
		right, down = down, right
	}
	channels, shown := len(samples)/(stored.width*stored.height), o.size(stored)
	out := make([]T, 0, len(samples))
	for y := range shown.height {
		for x := range shown.width {
			out = append(out, samples[channels*(origin+y*down+x*right):][:channels]...)
		}
	}
	return out
}
