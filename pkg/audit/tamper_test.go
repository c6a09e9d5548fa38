package audit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"motionshield/internal/testfile"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// recorded returns the lines of a finished record, and its head: open, start, six decisions, close.
func recorded(t testing.TB, node, key string) (lines []string, head string) {
	r := newRig(t, Options{Node: node, Key: []byte(key)})
	r.flap(6)
	r.finish()
	return linesOf(t, filesIn(t, r.options.Dir)[0]), r.Status().Head
}

func findingsIn(t *testing.T, lines []string, trust Trust) []Finding {
	t.Helper()
	path := filepath.Join(t.TempDir(), "copy.jsonl")
	writeLines(t, path, lines)
	report, err := Read(path, trust, nil)
	require.NoError(t, err)
	return report.Findings
}

// rehash seals a line as someone without the key can, following the documented format alone.
func rehash(line string) (sealed, sum string) {
	covered := line[:strings.LastIndex(line, `,"digest":`)]
	sum = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(covered)))
	return covered + `,"digest":"` + sum + `"}`, sum
}

func permit(line string) string { return strings.ReplaceAll(line, `"deny"`, `"allow"`) }

// rechain rewrites every line from the given one on, so that the chain is whole again.
func rechain(lines []string, from int) []string {
	var sum string
	lines[from], sum = rehash(lines[from])
	for i := from + 1; i < len(lines); i++ {
		lines[i], sum = rehash(lines[i][:strings.LastIndex(lines[i], `"prev":`)] + `"prev":"` + sum + `","digest":`)
	}
	return lines
}

func TestEachKindOfTampering(t *testing.T) {
	for _, key := range []string{"", testKey} {
		original, head := recorded(t, "/shield", key)
		other, _ := recorded(t, "/other/shield", key)
		trust := Trust{Key: []byte(key), Head: head}
		require.Empty(t, findingsIn(t, original, trust))

		for _, c := range []struct {
			name   string
			tamper func(lines []string) []string
			kind   Tampering
			line   int
		}{
			{"verdict edited", func(l []string) []string { l[3] = permit(l[3]); return l }, Edited, 4},
			{"last line edited", func(l []string) []string { l[8] = strings.Replace(l[8], "close", "note", 1); return l }, Edited, 9},
			{"field added after the digest", func(l []string) []string { l[3] = strings.TrimSuffix(l[3], "}") + `,"text":"x"}`; return l }, Edited, 4},
			{"line cut short", func(l []string) []string { l[3] = l[3][:80]; return l }, Edited, 4},
			{"endless line", func(l []string) []string { l[3] += strings.Repeat(" ", maxLineBytes); return l }, Edited, 4},
			{"entry dropped", func(l []string) []string { return slices.Delete(l, 3, 4) }, Dropped, 4},
			{"first entry dropped", func(l []string) []string { return l[1:] }, Dropped, 1},
			{"entries swapped", func(l []string) []string { l[3], l[4] = l[4], l[3]; return l }, Reordered, 5},
			{"entry repeated", func(l []string) []string { return slices.Insert(l, 4, l[3]) }, Reordered, 5},
			{"entry from another record", func(l []string) []string { l[3] = other[3]; return l }, Spliced, 4},
			{"tail from another record", func(l []string) []string { return append(l[:5], other[5:]...) }, Spliced, 6},
			{"tail cut", func(l []string) []string { return l[:8] }, Cut, 8},
			{"everything cut", func([]string) []string { return nil }, Cut, 0},
			{"record replaced", func([]string) []string { return other }, Cut, 9},
		} {
			t.Run(fmt.Sprintf("%s, keyed %t", c.name, key != ""), func(t *testing.T) {
				findings := findingsIn(t, c.tamper(slices.Clone(original)), trust)
				assert.True(t, slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == c.kind && f.Line == c.line }), "%v", findings)
			})
		}
	}
}

func TestOneRehashedEntryBreaksTheChain(t *testing.T) {
	lines, _ := recorded(t, "/shield", "")
	lines[3], _ = rehash(permit(lines[3]))
	findings := findingsIn(t, lines, Trust{})
	require.Len(t, findings, 1)
	assert.Equal(t, Spliced, findings[0].Kind)
}

func TestARewrittenChainFailsOnTheHeadOrTheKey(t *testing.T) {
	lines, head := recorded(t, "/shield", "")
	lines[3] = permit(lines[3])
	lines = rechain(lines, 3)
	assert.Empty(t, findingsIn(t, lines, Trust{}), "nothing inside an unkeyed record can show this")
	assert.Equal(t, Cut, findingsIn(t, lines, Trust{Head: head})[0].Kind)

	lines, _ = recorded(t, "/shield", testKey)
	assert.Contains(t, findingsIn(t, lines, Trust{Key: []byte(testKey + "x")})[0].Message, "the key is another")
	assert.Contains(t, findingsIn(t, rechain(lines, 0), Trust{Key: []byte(testKey)})[0].Message, "sealed without a key")
}

func TestDeletedFilesAreToldFromRotation(t *testing.T) {
	for name, c := range map[string]struct {
		index int
		kind  Tampering
	}{"oldest": {0, Dropped}, "middle": {3, Dropped}, "newest": {-1, Cut}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Options{Budget: minBudget})
			r.flap(400)
			r.finish()
			r.intact(KindOpen)
			files := filesIn(t, r.options.Dir)
			alone, err := Read(files[3], Trust{}, nil)
			require.NoError(t, err)
			require.Empty(t, alone.Findings, "one file can be checked by itself")

			require.NoError(t, os.Remove(files[(c.index+len(files))%len(files)]))
			newRig(t, Options{Dir: r.options.Dir}).finish() // a restart must not cover it up
			report, err := Read(r.options.Dir, Trust{Head: r.Status().Head}, nil)
			require.NoError(t, err)
			require.NotEmpty(t, report.Findings)
			assert.Equal(t, c.kind, report.Findings[len(report.Findings)-1].Kind)
		})
	}
}

func TestACopyMadeOnWindowsIsIntact(t *testing.T) {
	lines, head := recorded(t, "/shield", "")
	assert.Empty(t, findingsIn(t, []string{"\ufeff" + strings.Join(lines, "\r\n\r\n")}, Trust{Head: head}))
}

func TestALaterFormatIsNotCalledTampering(t *testing.T) {
	line, _ := rehash(`{"v":2,"seq":1,"digest":`)
	path := filepath.Join(t.TempDir(), "later.jsonl")
	writeLines(t, path, []string{line})
	_, err := Read(path, Trust{}, nil)
	assert.ErrorContains(t, err, "needs a later release")
}

// Whatever is done to a keyed record, it either has a finding or still says all that was written and no more.
func FuzzRead(f *testing.F) {
	const fixture = "testdata/format1.jsonl"
	read := func(t testing.TB, path, head string) (entries []Entry, report Report, err error) {
		report, err = Read(path, Trust{Key: []byte(testKey), Head: head}, func(entry Entry) {
			require.NotContains(t, entry.Summary(epoch().Location())+strings.Join(entry.Proof(), ""), "\n")
			entries = append(entries, entry)
		})
		return entries, report, err
	}
	written, original, err := read(f, fixture, "")
	require.NoError(f, err)
	require.Empty(f, original.Findings, "a record of format 1 must open in every release")
	text, err := os.ReadFile(fixture)
	require.NoError(f, err)
	f.Add(text)
	f.Add(text[:len(text)/2])
	f.Fuzz(func(t *testing.T, text []byte) {
		dir := testfile.Folder(t, map[string]string{segmentName(1): string(text)})
		if entries, report, err := read(t, dir, original.Head); err == nil && len(report.Findings) == 0 {
			require.Equal(t, written, entries)
		}
		_, err := resume(dir, []byte(testKey))
		require.NoError(t, err)
	})
}
