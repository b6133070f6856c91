package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"eddyline/io/dataset/internal/h5"
)

// Header describes the file of a case's sums.
type Header struct {
	Realizations int     // the sums are of realizations 0 to this, less 1
	Seconds      float64 // of one core, that computing them took
	Checksum     int64   // set on reading
}

// SumsPath is the file of a case's sums.
func (d Dataset) SumsPath(stream int64) string {
	return filepath.Join(d.Dir, casesDir, fmt.Sprintf("%016x.h5", stream))
}

// WriteSums stores a case's sums in place of those before.
func (d Dataset) WriteSums(stream int64, header Header, values []int64) error {
	f := create(d.SumsPath(stream), d.Provenance)
	h5.SetNumber(f.Attributes, "stream", stream)
	h5.SetNumber(f.Attributes, "realizations", int64(header.Realizations))
	h5.SetNumber(f.Attributes, "seconds", header.Seconds)
	h5.SetNumber(f.Attributes, "crc32c", checksum(0, values))
	h5.NewArray[int64](f, "sums", len(values)).Write(values)
	return f.Close()
}

// ReadSums reads a case's header and, unless dst is nil, its sums. A case without a file has no
// realizations, and leaves dst as it is.
func (d Dataset) ReadSums(stream int64, dst []int64) (Header, error) {
	f, err := open(d.SumsPath(stream))
	if errors.Is(err, fs.ErrNotExist) {
		return Header{}, nil
	} else if err != nil {
		return Header{}, err
	}
	header := Header{
		Realizations: int(h5.GetNumber[int64](f.Attributes, "realizations")),
		Seconds:      h5.GetNumber[float64](f.Attributes, "seconds"),
		Checksum:     h5.GetNumber[int64](f.Attributes, "crc32c"),
	}
	if h5.GetNumber[int64](f.Attributes, "stream") != stream {
		f.Fail(errors.New("it belongs to another case"))
	}
	if dst != nil {
		if h5.OpenArray[int64](f, "sums", len(dst)).Read(dst); checksum(0, dst) != header.Checksum {
			f.Fail(errors.New("its sums do not match their checksum"))
		}
	}
	return header, f.Close()
}
