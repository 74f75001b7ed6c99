package cases

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Digest names plain data by its content.
func Digest(values ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(values) // plain data always encodes
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
