package gridmap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"strconv"
)

const pgmSpace = " \t\r\n\v\f"

func isPGM(data []byte) bool {
	return bytes.HasPrefix(data, []byte("P5")) || bytes.HasPrefix(data, []byte("P2"))
}

// pgmFields is the unread rest of a PGM file.
type pgmFields []byte

// number reads the next decimal field, passing over white space and comments.
func (f *pgmFields) number() (int, error) {
	rest := bytes.TrimLeft(*f, pgmSpace)
	for bytes.HasPrefix(rest, []byte("#")) {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
		rest = bytes.TrimLeft(rest, pgmSpace)
	}
	end := bytes.IndexAny(rest, pgmSpace+"#")
	if end < 0 {
		end = len(rest)
	}
	n, err := strconv.ParseUint(string(rest[:end]), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("expected a whole number, found %.12q", rest[:end])
	}
	*f = rest[end:]
	return int(n), nil
}

// decodePGM reads binary (P5) and plain (P2) grey maps of 8 or 16 bits.
func decodePGM(data []byte) (image.Image, error) {
	fields := pgmFields(data[2:])
	var header [3]int
	for i := range header {
		var err error
		if header[i], err = fields.number(); err != nil {
			return nil, fmt.Errorf("PGM header: %w", err)
		}
	}
	width, height, white := header[0], header[1], header[2]
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	if white < 1 || white > math.MaxUint16 {
		return nil, fmt.Errorf("PGM header: maximum grey %d is not between 1 and 65535", white)
	}
	plain, bytesPerPixel := data[1] == '2', 1
	if !plain && white > math.MaxUint8 {
		bytesPerPixel = 2
	}
	size := width * height * bytesPerPixel
	if len(fields) <= size {
		return nil, errors.New("the PGM file is cut short: it holds fewer pixels than its header says")
	}
	raster := fields[1:]
	// A header saved with CRLF ends in two bytes; taking one as a pixel would shift the whole map.
	if bytes.HasPrefix(fields, []byte("\r\n")) && len(fields) == size+2 {
		raster = fields[2:]
	}
	switch bounds := image.Rect(0, 0, width, height); {
	case plain:
		return scaledGreys(bounds, white, func(int) (int, error) { return fields.number() })
	case bytesPerPixel == 2:
		return scaledGreys(bounds, white, func(i int) (int, error) { return int(binary.BigEndian.Uint16(raster[2*i:])), nil })
	case white != math.MaxUint8:
		return scaledGreys(bounds, white, func(i int) (int, error) { return int(raster[i]), nil })
	default:
		return &image.Gray{Pix: raster[:size], Stride: width, Rect: bounds}, nil
	}
}

// scaledGreys brings each sample from the range 0 to white into that of a byte.
func scaledGreys(bounds image.Rectangle, white int, sample func(pixel int) (int, error)) (image.Image, error) {
	img := image.NewGray(bounds)
	for i := range img.Pix {
		grey, err := sample(i)
		if err != nil {
			return nil, fmt.Errorf("PGM pixel %d: %w", i, err)
		}
		if grey > white {
			return nil, fmt.Errorf("PGM pixel %d is %d, above the header's maximum of %d", i, grey, white)
		}
		img.Pix[i] = uint8((grey*math.MaxUint8 + white/2) / white)
	}
	return img, nil
}
