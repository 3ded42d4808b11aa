package viewer

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
)

// chunkSize bounds what the page must inflate to read one part.
const chunkSize = 256 << 10

// archive writes the pages of attempts into a report file, for assets/source.js to read on demand.
//
// A page is cut into its fields, and each distinct value is kept once as a line of JSON: a part.
// Parts are packed into gzipped chunks. One more part for each attempt gives the places of its
// fields, and the index gives the place of that.
type archive struct {
	out     io.Writer
	zip     *gzip.Writer
	index   map[string]place
	written map[[sha256.Size]byte]place
	// next is the place of the next part, at the end of pending.
	next    place
	pending bytes.Buffer
}

// place is the number of a chunk and of a line in it.
type place [2]int

func newArchive(out io.Writer) *archive {
	return &archive{out: out, zip: gzip.NewWriter(nil), index: map[string]place{}, written: map[[sha256.Size]byte]place{}}
}

func (a *archive) add(p *attemptPage) (err error) {
	places := map[string]place{}
	for field, value := range reflect.ValueOf(*p).Fields() {
		if places[field.Tag.Get("json")], err = a.addPart(value.Interface()); err != nil {
			return err
		}
	}
	a.index[p.About.Row.ID], err = a.addPart(places)
	return err
}

func (a *archive) addPart(value any) (place, error) {
	line, err := json.Marshal(value)
	if err != nil {
		return place{}, err
	}
	sum := sha256.Sum256(line)
	if at, ok := a.written[sum]; ok {
		return at, nil
	}
	at := a.next
	a.written[sum] = at
	a.next[1]++
	a.pending.Write(line)
	a.pending.WriteByte('\n')
	if a.pending.Len() >= chunkSize {
		err = a.flush()
	}
	return at, err
}

func (a *archive) flush() error {
	defer a.pending.Reset()
	chunk := a.next[0]
	a.next = place{chunk + 1, 0}
	return a.writeElement(fmt.Sprintf("chunk-%d", chunk), a.pending.Bytes())
}

// close ends the document.
func (a *archive) close() error {
	if err := a.flush(); err != nil {
		return err
	}
	index, err := json.Marshal(a.index)
	if err != nil {
		return err
	}
	if err := a.writeElement("index", index); err != nil {
		return err
	}
	_, err = io.WriteString(a.out, "</body>\n</html>\n")
	return err
}

// writeElement writes data that no browser runs, in an alphabet that cannot close the element.
func (a *archive) writeElement(id string, data []byte) error {
	var packed bytes.Buffer
	a.zip.Reset(&packed)
	if _, err := a.zip.Write(data); err != nil {
		return err
	}
	if err := a.zip.Close(); err != nil {
		return err
	}
	const element = `<script type="application/gzip" id="%s">%s</script>` + "\n"
	_, err := fmt.Fprintf(a.out, element, id, base64.StdEncoding.EncodeToString(packed.Bytes()))
	return err
}
