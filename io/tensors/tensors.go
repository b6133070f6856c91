// Package tensors stores named float32 tensors in the safetensors format, for models and
// checkpoints.
package tensors

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"eddyline/io/atomicfile"
)

// FormatVersion is written into every file. Files of later versions are refused.
const FormatVersion = 2

// The entries that this package adds to the metadata. The first files have no checksum of the others.
const versionKey, checksumKey, metadataChecksumKey = "eddyline_format", "crc32", "metadata_crc32"

// metadataChecksum relies on fmt, which prints a map in the order of its keys.
func (f File) metadataChecksum() string {
	return fmt.Sprint(crc32.ChecksumIEEE(fmt.Append(nil, f.Metadata)))
}

// Tensor is values in row-major order.
type Tensor struct {
	Shape  []int
	Values []float32
}

// File is the contents of a file.
type File struct {
	Tensors  map[string]Tensor
	Metadata map[string]string
}

// Write stores the file whole or not at all.
func (f File) Write(path string) error { return atomicfile.Write(path, f.encode) }

// WriteNew is Write for a name that must be free, as for [atomicfile.WriteNew].
func (f File) WriteNew(path string) error { return atomicfile.WriteNew(path, f.encode) }

func (f File) encode(w io.Writer) error {
	views, checksum := map[string]safetensors.TensorView{}, uint32(0)
	for _, name := range slices.Sorted(maps.Keys(f.Tensors)) {
		var shape []uint64
		for _, length := range f.Tensors[name].Shape {
			shape = append(shape, uint64(length))
		}
		data := make([]byte, 0, 4*len(f.Tensors[name].Values))
		for _, value := range f.Tensors[name].Values {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
		}
		view, err := safetensors.NewTensorView(safetensors.F32, shape, data)
		if err != nil {
			return err
		}
		views[name], checksum = view, crc32.Update(checksum, crc32.IEEETable, data)
	}
	metadata := map[string]string{
		versionKey: strconv.Itoa(FormatVersion), checksumKey: fmt.Sprint(checksum), metadataChecksumKey: f.metadataChecksum(),
	}
	maps.Copy(metadata, f.Metadata)
	return safetensors.SerializeToWriter(views, metadata, w)
}

// largestFile is above a checkpoint of the largest network.
const largestFile = 4 << 30

// Read loads a file that Write made.
func Read(path string) (File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > largestFile {
		return File{}, fmt.Errorf("%s is too large to be an Eddyline model", path)
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	file, err := parse(contents)
	if err != nil {
		return File{}, fmt.Errorf("%s %w", path, err)
	}
	return file, nil
}

func parse(contents []byte) (File, error) {
	headerSize, header, err := safetensors.ReadMetadata(contents)
	if err != nil {
		return File{}, fmt.Errorf("is not a whole safetensors file (%w)", err)
	}
	file := File{map[string]Tensor{}, header.Metadata()}
	if version, err := strconv.Atoi(file.Metadata[versionKey]); err != nil {
		return File{}, errors.New("was not written by Eddyline")
	} else if version > FormatVersion {
		return File{}, fmt.Errorf("has format version %d, and this Eddyline reads up to %d: use a newer one", version,
			FormatVersion)
	}
	infos, checksum := header.Tensors(), uint32(0)
	for _, name := range slices.Sorted(maps.Keys(infos)) {
		info := infos[name]
		data := contents[8+headerSize:][info.DataOffsets[0]:info.DataOffsets[1]]
		if info.DType != safetensors.F32 {
			return File{}, fmt.Errorf("has a tensor %q that is not float32", name)
		}
		tensor := Tensor{Values: make([]float32, len(data)/4)}
		for i := range tensor.Values {
			tensor.Values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
		for _, length := range info.Shape {
			tensor.Shape = append(tensor.Shape, int(length))
		}
		file.Tensors[name], checksum = tensor, crc32.Update(checksum, crc32.IEEETable, data)
	}
	if file.Metadata[checksumKey] != fmt.Sprint(checksum) {
		return File{}, errors.New("is damaged: its weights do not match their checksum")
	}
	delete(file.Metadata, versionKey)
	delete(file.Metadata, checksumKey)
	stored, isStored := file.Metadata[metadataChecksumKey]
	delete(file.Metadata, metadataChecksumKey)
	if isStored && stored != file.metadataChecksum() {
		return File{}, errors.New("is damaged: its description does not match its checksum")
	}
	return file, nil
}
