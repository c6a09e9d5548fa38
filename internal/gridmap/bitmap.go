package gridmap

import (
	"math"
	"math/bits"
	"slices"
)

// Lethal is the value from which a cell is an obstacle: map_server's usual threshold.
const Lethal int8 = 65

// Bitmap marks the blocked cells of a grid, 64 to a word. Everything off the map is blocked.
type Bitmap struct {
	Width, Height int
	stride        int
	words         []uint64 // cell (x, y) is bit x+1 of row y+1: a blocked frame ends every scan without a bounds test
}

func solidBitmap(width, height int) *Bitmap {
	stride, rows := (width+2+63)/64, (height+2+63)/64*64
	return &Bitmap{width, height, stride, slices.Repeat([]uint64{math.MaxUint64}, stride*rows)}
}

// Blocked marks the cells that are lethal, and those that are unknown unless crossUnknown is set.
func (g *Grid) Blocked(crossUnknown bool) *Bitmap {
	var passable [256]uint64
	for value := range Lethal {
		passable[value] = 1
	}
	if crossUnknown {
		passable[math.MaxUint8] = 1
	}
	b := solidBitmap(g.Width, g.Height)
	for y := range g.Height {
		cells, row := g.Cells[y*g.Width:][:g.Width], b.row(y)
		for i, first := 0, 1; len(cells) > 0; i, first = i+1, 0 {
			count, open := min(len(cells), 64-first), uint64(0)
			for bit, value := range cells[:count] {
				open |= passable[uint8(value)] << (bit & 63)
			}
			row[i], cells = ^(open << first), cells[count:]
		}
	}
	return b
}

func (b *Bitmap) row(y int) []uint64 { return b.words[(y+1)*b.stride:][:b.stride] }

// Has reports whether a cell is blocked.
func (b *Bitmap) Has(x, y int) bool {
	if uint(x) >= uint(b.Width) || uint(y) >= uint(b.Height) {
		return true
	}
	return b.words[(y+1)*b.stride+(x+1)>>6]>>((x+1)&63)&1 != 0
}

// Block marks a cell of the map.
func (b *Bitmap) Block(x, y int) { b.row(y)[(x+1)>>6] |= 1 << ((x + 1) & 63) }

// firstIn is the lowest blocked x from x0 to x1 in row y.
func (b *Bitmap) firstIn(y, x0, x1 int) (int, bool) {
	start := (y + 1) * b.stride
	i := (x0 + 1) >> 6
	word := b.words[start+i] & (math.MaxUint64 << ((x0 + 1) & 63))
	for word == 0 && i < (x1+1)>>6 {
		i++
		word = b.words[start+i]
	}
	x := i<<6 + bits.TrailingZeros64(word) - 1
	return x, x <= x1
}

// Run follows row y from x in direction step, which is 1 or -1. It ends at the first blocked cell, or sooner, with
// opening true, where a blocked stretch of a neighbouring row has just ended.
func (b *Bitmap) Run(x, y, step int) (end int, opening bool) {
	below, row, above := b.row(y-1), b.row(y), b.row(y+1)
	i, bit := (x+1)>>6, (x+1)&63
	var carryBelow, carryAbove uint64
	if step > 0 {
		for mask := uint64(math.MaxUint64) << bit << 1; ; i, mask = i+1, math.MaxUint64 {
			if stops := (row[i] | (below[i]<<1|carryBelow)&^below[i] | (above[i]<<1|carryAbove)&^above[i]) & mask; stops != 0 {
				bit = bits.TrailingZeros64(stops)
				break
			}
			carryBelow, carryAbove = below[i]>>63, above[i]>>63
		}
	} else {
		for mask := uint64(1)<<bit - 1; ; i, mask = i-1, math.MaxUint64 {
			if stops := (row[i] | (below[i]>>1|carryBelow)&^below[i] | (above[i]>>1|carryAbove)&^above[i]) & mask; stops != 0 {
				bit = bits.Len64(stops) - 1
				break
			}
			carryBelow, carryAbove = below[i]<<63, above[i]<<63
		}
	}
	return i<<6 + bit - 1, row[i]>>bit&1 == 0
}

// Grown marks every cell whose centre is within radius, in cells, of the square of a blocked one.
func (b *Bitmap) Grown(radius float64) *Bitmap {
	grown := solidBitmap(b.Width, b.Height)
	if 2*radius >= float64(min(b.Width, b.Height)) {
		return grown
	}
	reach := int(radius + 0.5)
	halfWidths := make([]int, reach+2)
	for dy := range reach + 1 {
		gap := max(float64(dy)-0.5, 0)
		halfWidths[dy] = int(math.Sqrt(max(radius*radius-gap*gap, 0)) + 0.5)
	}
	// Nearer rows join first, so they are spread the most.
	inner := grown.words[(reach+1)*b.stride : (b.Height+1-reach)*b.stride]
	clear(inner)
	for dy := range reach + 1 {
		below, above := b.words[(reach+1-dy)*b.stride:][:len(inner)], b.words[(reach+1+dy)*b.stride:][:len(inner)]
		for i := range inner {
			inner[i] |= below[i] | above[i]
		}
		for range halfWidths[dy] - halfWidths[dy+1] {
			spread(inner)
		}
	}
	return grown
}

// spread widens every marked stretch by a cell each way. What spills into the next row lands on its frame.
func spread(words []uint64) {
	var carry uint64
	for i, word := range words {
		words[i] = word | word<<1 | word>>1 | carry
		if i > 0 {
			words[i-1] |= word << 63
		}
		carry = word >> 63
	}
}

// Transposed swaps x and y, so that columns can be scanned as rows.
func (b *Bitmap) Transposed() *Bitmap {
	t := solidBitmap(b.Height, b.Width)
	var block [64]uint64
	for across := range b.stride {
		for up := range t.stride {
			for i := range block {
				block[i] = b.words[(up*64+i)*b.stride+across]
			}
			for size, mask := 32, uint64(math.MaxUint32); size > 0; size, mask = size/2, mask^mask<<(size/2) {
				for i := 0; i < 64; i = (i + size + 1) &^ size {
					swap := (block[i]>>size ^ block[(i+size)&63]) & mask
					block[i] ^= swap << size
					block[(i+size)&63] ^= swap
				}
			}
			for i, word := range block {
				t.words[(across*64+i)*t.stride+up] = word
			}
		}
	}
	return t
}
