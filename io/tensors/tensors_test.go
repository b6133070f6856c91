package tensors

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var sample = File{
	Tensors:  map[string]Tensor{"b": {[]int{2, 2}, []float32{1, -2, 3e-40, 4}}, "a": {[]int{1}, []float32{5}}},
	Metadata: map[string]string{"note": "naïve \"text\"\n"},
}

func written(t testing.TB) (path string, contents []byte) {
	path = filepath.Join(t.TempDir(), "model.safetensors")
	if err := sample.Write(path); err != nil {
		t.Fatal(err)
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, contents
}

func TestFileReadsBack(t *testing.T) {
	path, _ := written(t)
	if got, err := Read(path); err != nil || !reflect.DeepEqual(got, sample) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	path, good := written(t)
	for want, contents := range map[string][]byte{
		"not a whole":      good[:len(good)-1],
		"checksum":         append(bytes.Clone(good[:len(good)-1]), 0xff),
		"format version 3": bytes.Replace(good, []byte(`format":"2"`), []byte(`format":"3"`), 1),
		"not written by":   bytes.Replace(good, []byte("eddyline_"), []byte("somebody_"), 1),
	} {
		if err := os.WriteFile(path, contents, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	_, good := written(f)
	f.Add(good)
	f.Fuzz(func(t *testing.T, contents []byte) {
		file, _ := parse(contents)
		for name, tensor := range file.Tensors {
			size := 1
			for _, length := range tensor.Shape {
				size *= length
			}
			if size != len(tensor.Values) {
				t.Errorf("%s has the shape %v and %d values", name, tensor.Shape, len(tensor.Values))
			}
		}
	})
}
