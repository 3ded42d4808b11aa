package disk

const blockSize = 2048

// A blob is the immutable bytes of a file. It is split into blocks so that a small write to a large
// file copies and hashes little.
type blob struct {
	size   int64
	blocks []*block // all but the last are full
	hash   uint64
}

type block struct {
	bytes []byte
	hash  uint64
}

func newBlock(bytes []byte) *block { return &block{bytes, hashBytes(bytes)} }

var zeros = newBlock(make([]byte, blockSize))

// read returns a copy of up to length bytes.
func (b blob) read(at, length int64) []byte {
	out := make([]byte, max(0, min(length, b.size-at)))
	for done := int64(0); done < int64(len(out)); {
		from := at + done
		done += int64(copy(out[done:], b.blocks[from/blockSize].bytes[from%blockSize:]))
	}
	return out
}

func (b blob) write(at int64, bytes []byte) blob {
	if len(bytes) == 0 {
		return b
	}
	return b.rebuild(max(b.size, at+int64(len(bytes))), at, bytes)
}

// resize shortens the blob, or pads it with zeros.
func (b blob) resize(size int64) blob { return b.rebuild(size, 0, nil) }

// rebuild returns the blob at a new size, with bytes laid over it.
func (b blob) rebuild(size, at int64, bytes []byte) blob {
	next := blob{size: size, blocks: make([]*block, (size+blockSize-1)/blockSize)}
	for i := range next.blocks {
		start := int64(i) * blockSize
		length := min(blockSize, size-start)
		piece := zeros
		if i < len(b.blocks) {
			piece = b.blocks[i]
		}
		written := at < start+length && at+int64(len(bytes)) > start
		if written || int64(len(piece.bytes)) != length {
			fresh := make([]byte, length)
			copy(fresh, piece.bytes)
			if written {
				copy(fresh[max(0, at-start):], bytes[max(0, start-at):])
			}
			piece = newBlock(fresh)
		}
		next.blocks[i] = piece
		next.hash = stir(next.hash, piece.hash)
	}
	return next
}
