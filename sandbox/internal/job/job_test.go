package job

import (
	"archive/tar"
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestOutputEndsAtTheMarkerHoweverItArrives(t *testing.T) {
	script := &Script{marker: "MARKER"}
	rapid.Check(t, func(t *rapid.T) {
		printed := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"M", "MARKE", "x", "\n", "\x00"})).Draw(t, "printed"), "")
		reports := rapid.Bool().Draw(t, "reports")
		var stream io.Reader = strings.NewReader(printed)
		if reports {
			stream = strings.NewReader(printed + "MARKER42\nrest")
		}
		if rapid.Bool().Draw(t, "bytewise") {
			stream = iotest.OneByteReader(stream)
		}
		output := bufio.NewReaderSize(stream, rapid.IntRange(16, 64).Draw(t, "buffer"))

		var stdout strings.Builder
		code, reported := script.readOutput(output, &stdout)
		rest, _ := io.ReadAll(output)
		if stdout.String() != printed || reported != reports || reports && (code != 42 || string(rest) != "rest") {
			t.Fatalf("got %q, code %d (%t), then %q", &stdout, code, reported, rest)
		}
	})
}

func archiveOf(t testing.TB, headers ...tar.Header) []byte {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, header := range headers {
		if err := writer.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
		if _, err := writer.Write(make([]byte, header.Size)); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func TestCollectSkipsPathsThatLeaveTheFolder(t *testing.T) {
	got := unpackCollected(bytes.NewReader(archiveOf(t,
		tar.Header{Name: "./a/../../up"}, tar.Header{Name: "/etc/passwd"}, tar.Header{Name: "./fine"},
		tar.Header{Name: "pipe", Typeflag: tar.TypeFifo},
		tar.Header{Name: "twin", Typeflag: tar.TypeLink, Linkname: "/etc/passwd"},
	)))
	if len(got.Files) != 1 || got.Incomplete || !slices.Equal(got.Skipped, []string{"../up", "/etc/passwd", "pipe", "twin"}) {
		t.Errorf("got %+v", got)
	}
}

func TestCollectSaysWhenItStopsEarly(t *testing.T) {
	links := []tar.Header{{Name: "big", Size: maxFileBytes}}
	var many []tar.Header
	for i := range maxFiles + 1 {
		links = append(links, tar.Header{Name: fmt.Sprint(i), Typeflag: tar.TypeLink, Linkname: "big"})
		many = append(many, tar.Header{Name: fmt.Sprint(i)})
	}
	one := archiveOf(t, tar.Header{Name: "file", Size: 1024})
	for name, c := range map[string]struct {
		archive []byte
		files   int
	}{
		"too many bytes":    {archiveOf(t, links...), maxTotalBytes / maxFileBytes},
		"too many files":    {archiveOf(t, many...), maxFiles},
		"cut inside a file": {one[:1000], 0},
		"cut between files": {one[:1536], 1},
		"empty":             {nil, 0},
	} {
		if got := unpackCollected(bytes.NewReader(c.archive)); !got.Incomplete || len(got.Files) != c.files {
			t.Errorf("%s: %d files, incomplete %t", name, len(got.Files), got.Incomplete)
		}
	}
}

func FuzzCollect(f *testing.F) {
	f.Add(archiveOf(f, tar.Header{Name: "./a", Size: 3}, tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "./a"}))
	f.Fuzz(func(t *testing.T, archive []byte) {
		for name, content := range unpackCollected(bytes.NewReader(archive)).Files {
			if !fs.ValidPath(name) || len(content) > maxFileBytes {
				t.Errorf("collected %q with %d bytes", name, len(content))
			}
		}
	})
}
