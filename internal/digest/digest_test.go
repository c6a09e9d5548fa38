package digest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/digest"
	"motionshield/internal/testfile"
)

const abc = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // FIPS 180-2

func TestPublishedVectors(t *testing.T) {
	assert.Equal(t, abc, digest.Of(nil, []byte("abc")))
	assert.Equal(t, "hmac-sha256:5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843", // RFC 4231
		digest.Of([]byte("Jefe"), []byte("what do ya want for nothing?")))
}

func TestKeysAndDigestsAsPeopleSaveThem(t *testing.T) {
	key, err := digest.ReadKey(testfile.Write(t, "key", "\ufeff0123456789abcdef\r\n\r\n"))
	require.NoError(t, err)
	assert.Equal(t, "0123456789abcdef", string(key))

	read, err := digest.Parse(strings.ToUpper(abc) + "\r\n")
	require.NoError(t, err)
	assert.Equal(t, abc, read)
}

func TestABadKeyIsNeverTakenForNoKey(t *testing.T) {
	for cause, path := range map[string]string{
		"has 0 bytes":  testfile.Write(t, "key", "\n"),
		"has 15 bytes": testfile.Write(t, "key", "0123456789abcde"),
		"larger than":  testfile.Write(t, "key", strings.Repeat("k", 4097)),
		"no such file": filepath.Join(t.TempDir(), "absent"),
	} {
		_, err := digest.ReadKey(path)
		assert.ErrorContains(t, err, cause)
	}
}

func TestParseRefusesWhatIsNoDigest(t *testing.T) {
	for _, text := range []string{"", abc[7:], abc[:len(abc)-2], abc + "00", "md5:" + abc[7:], abc[:20] + "z" + abc[21:]} {
		_, err := digest.Parse(text)
		assert.ErrorContains(t, err, "is not a digest", text)
	}
}
