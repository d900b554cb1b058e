package results

import (
	"crypto/rand"
	"fmt"
	"math/big"
	"strings"
)

// An id holds 128 random bits as decimal digits. They cost fewer tokens than
// letters would, and always the same number, so a preview does not depend on its id.
const (
	idPrefix = "res_"
	idDigits = 39
)

func newID() string {
	var random [16]byte
	rand.Read(random[:])
	return fmt.Sprintf("%s%0*d", idPrefix, idDigits, new(big.Int).SetBytes(random[:]))
}

// isID keeps whatever else a model may send away from the store's keys.
func isID(id string) bool {
	digits, ok := strings.CutPrefix(id, idPrefix)
	return ok && len(digits) == idDigits && strings.Trim(digits, "0123456789") == ""
}

// splitID takes off the suffix that names a part.
func splitID(id string) (string, partName) {
	if i := strings.IndexByte(id, '.'); i > 0 {
		return id[:i], partName(id[i:])
	}
	return id, mainPart
}
