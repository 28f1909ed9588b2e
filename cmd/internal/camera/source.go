package camera

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/maruel/natural"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

type sourceKind int

const (
	device sourceKind = iota
	stream
	video
	photographs
)

// A Source is a camera, a stream, a video file or a list of photographs.
type Source struct {
	kind    sourceKind
	address string   // the camera's number or device file, the URL, or the first path given
	photos  []string // with, from a folder, files that will turn out not to be images
}

// ParseSources interprets what a user typed. Each argument is a camera's number
// or device file, a URL, a video, a photograph or a folder of photographs. All
// the photographs together make one source.
func ParseSources(args ...string) ([]Source, error) {
	var sources []Source
	for _, arg := range args {
		s, err := parseSource(arg)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(sources, Source.still); i >= 0 && s.still() {
			sources[i].photos = append(sources[i].photos, s.photos...)
		} else {
			sources = append(sources, s)
		}
	}
	return sources, nil
}

func parseSource(arg string) (Source, error) {
	if number, err := strconv.ParseUint(arg, 10, 16); err == nil {
		return Source{kind: device, address: strconv.FormatUint(number, 10)}, nil
	}
	if scheme, rest, ok := strings.Cut(arg, "://"); ok {
		u, err := url.Parse(arg)
		switch {
		case err != nil: // its text would show the password
			return Source{}, fmt.Errorf("%w the %s URL: it is malformed; write special characters as %%XX", ErrSource, scheme)
		case u.Scheme != "file":
			return Source{kind: stream, address: u.Scheme + "://" + rest}, nil
		}
		arg = u.Path
	}

	info, err := os.Stat(arg)
	switch {
	case err != nil:
		return Source{}, fmt.Errorf("%w %s: %w; give a camera number, a video, a stream URL or photographs", ErrSource, arg, errors.Unwrap(err))
	case info.IsDir():
		return photoFolder(arg)
	case info.Mode()&os.ModeCharDevice != 0:
		return Source{kind: device, address: arg}, nil
	case !info.Mode().IsRegular(): // a pipe, which must not be read before its time
		return Source{kind: stream, address: arg}, nil
	case strings.HasPrefix(strings.ToLower(filepath.Ext(arg)), ".mjp"): // starts as a JPEG does
		return Source{kind: video, address: arg}, nil
	}
	switch isImage, err := startsAsImage(arg); {
	case err != nil:
		return Source{}, fmt.Errorf("%w %s: %w", ErrSource, arg, errors.Unwrap(err))
	case isImage:
		return Source{kind: photographs, address: arg, photos: []string{arg}}, nil
	}
	return Source{kind: video, address: arg}, nil
}

func startsAsImage(path string) (bool, error) {
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer func() { _ = f.Close() }()
	const signatureBytes = 16
	_, err = imageset.Decode(io.LimitReader(f, signatureBytes))
	return !errors.Is(err, imageset.ErrFormat), nil
}

// photoFolder leaves sub-folders alone, since they usually hold other people.
func photoFolder(dir string) (Source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return Source{}, fmt.Errorf("%w %s: %w", ErrSource, dir, errors.Unwrap(err))
	}
	s := Source{kind: photographs, address: dir}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			s.photos = append(s.photos, path)
		}
	}
	if len(s.photos) == 0 {
		return Source{}, fmt.Errorf("%w %s: no photographs lie directly in this folder", ErrSource, dir)
	}
	slices.SortFunc(s.photos, natural.Compare)
	return s, nil
}

// Live reports whether s is a camera or a stream, which cannot be replayed.
func (s Source) Live() bool { return s.kind == device || s.kind == stream }

func (s Source) still() bool { return s.kind == photographs }

// files lists what an output must not overwrite.
func (s Source) files() []string { return append([]string{s.address}, s.photos...) }

// String names s for a message, without the secrets that a URL may hold.
func (s Source) String() string {
	switch s.kind {
	case device:
		return "camera " + s.address
	case stream:
		if u, err := url.Parse(s.address); err == nil {
			u.User, u.RawQuery = nil, ""
			return u.String()
		}
	case photographs:
		if len(s.photos) > 1 && s.address == s.photos[0] {
			return fmt.Sprintf("%d photographs", len(s.photos))
		}
	}
	return s.address
}

// unreadable explains why s gave no frame.
func (s Source) unreadable() error {
	advice := map[sourceKind]string{
		device:      "it is not connected, another program is using it, or you lack permission; cameras are numbered from 0",
		stream:      "nothing answers there with a video; check the address and the password",
		video:       "it is damaged, or not a video or image, or this OpenCV lacks its codec",
		photographs: "there is no usable photograph; name a video as a file, not by its folder",
	}
	return fmt.Errorf("%w %v: %s", ErrSource, s, advice[s.kind])
}
