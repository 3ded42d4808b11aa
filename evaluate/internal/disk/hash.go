package disk

import "encoding/binary"

// mix hashes a sequence of words. Unlike hash/maphash it has no random seed: inode numbers come
// from it, and programs can see those.
func mix(words ...uint64) uint64 {
	h := uint64(len(words))
	for _, word := range words {
		h = stir(h, word)
	}
	return h
}

// stir adds a word to a hash, with the constants of SplitMix64.
func stir(h, word uint64) uint64 {
	h = (h+1)*0x9e3779b97f4a7c15 ^ word
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

func hashBytes(b []byte) uint64 {
	h := mix(uint64(len(b)))
	for ; len(b) >= 8; b = b[8:] {
		h = stir(h, binary.LittleEndian.Uint64(b))
	}
	var tail [8]byte
	copy(tail[:], b)
	return stir(h, binary.LittleEndian.Uint64(tail[:]))
}

func hashString(s string) uint64 { return hashBytes([]byte(s)) }
