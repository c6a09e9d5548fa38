// Package digest computes the digests of pins and of the record: SHA-256, or HMAC-SHA-256 under a key.
// A digest names its scheme, so an unkeyed one never passes for a keyed one.
package digest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"motionshield/internal/bounded"
)

const (
	plainScheme = "sha256:"
	keyedScheme = "hmac-sha256:"

	minKeyBytes  = 16
	maxFileBytes = 4096
)

// Of returns the digest of data, keyed unless key is empty.
func Of(key, data []byte) string {
	if len(key) == 0 {
		sum := sha256.Sum256(data)
		return plainScheme + hex.EncodeToString(sum[:])
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return keyedScheme + hex.EncodeToString(mac.Sum(nil))
}

// Equal compares two digests in constant time.
func Equal(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// Keyed reports whether a digest was made with a key.
func Keyed(digest string) bool { return strings.HasPrefix(digest, keyedScheme) }

// Parse checks a digest that a person supplied and returns it as Of would write it.
func Parse(text string) (string, error) {
	digest := strings.ToLower(strings.TrimSpace(text))
	scheme := plainScheme
	if Keyed(digest) {
		scheme = keyedScheme
	}
	digits, named := strings.CutPrefix(digest, scheme)
	if sum, err := hex.DecodeString(digits); !named || err != nil || len(sum) != sha256.Size {
		return "", fmt.Errorf("%.90q is not a digest: expected %s or %s and 64 hex digits", text, plainScheme, keyedScheme)
	}
	return digest, nil
}

// ReadKey returns the key that a file holds, or no key for an empty path.
func ReadKey(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	key, err := bounded.ReadFile(path, maxFileBytes)
	if err != nil {
		return nil, fmt.Errorf("key: %w", err)
	}
	key = bytes.TrimSpace(bytes.TrimPrefix(key, []byte("\ufeff"))) // what an editor adds
	if len(key) < minKeyBytes {
		return nil, fmt.Errorf("key: %s has %d bytes and needs at least %d; make one with `openssl rand -hex 32`", path, len(key), minKeyBytes)
	}
	return key, nil
}
