package results

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	idLetters = "abcdefghjkmnpqrstvwxyz"
	idSymbols = idLetters + "0123456789"
	idLength  = 10
)

// newID draws an id. It starts with a letter, so that no spreadsheet takes it for a number,
// and leaves out i, l, o and u, which are easily misread.
func newID() string {
	id := make([]byte, idLength)
	id[0] = idLetters[rand.IntN(len(idLetters))]
	for i := 1; i < idLength; i++ {
		id[i] = idSymbols[rand.IntN(len(idSymbols))]
	}
	return string(id)
}

// checkID refuses what newID could not have drawn.
func checkID(id string) error {
	if len(id) != idLength || strings.Trim(id, idSymbols) != "" || !strings.Contains(idLetters, id[:1]) {
		return fmt.Errorf("%.40q is not an id", id)
	}
	return nil
}
